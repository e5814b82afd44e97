package tarn.network;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tarn.api.command.Output;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.kit.json.Json;
import tarn.network.CommandBroadcaster.PeerAnswer;

/** Prints what peers answered, in the shapes that AnyLog's clients expect. */
final class PeerAnswerPrinter {
    private static final int MAX_FAILURES_LISTED = 20;

    private PeerAnswerPrinter() {}

    /** @param subset whether answers from only some of the peers are enough */
    static void print(List<PeerAnswer> answers, boolean json, boolean subset, Output output) throws IOException {
        List<PeerAnswer> failed =
                answers.stream().filter(answer -> answer.failure() != null).toList();
        if (!failed.isEmpty() && (!subset || failed.size() == answers.size())) {
            throw combineFailures(answers, failed);
        }
        Map<String, String> headers = failed.isEmpty() ? Map.of() : Map.of("Tarn-Missing", addresses(failed.stream()));
        String printed = json ? asJson(answers) : asText(answers);
        if (!printed.isEmpty()) {
            output.open(json ? Output.JSON : Output.TEXT, headers).write(printed.getBytes(UTF_8));
        }
    }

    private static String asText(List<PeerAnswer> answers) {
        StringBuilder text = new StringBuilder();
        for (PeerAnswer answer : answers) {
            TarnException failure = answer.failure();
            String reply = failure == null ? answer.text() : "Error: " + failure.getMessage();
            if (!reply.isEmpty()) {
                // A table's first line must line up with its second.
                boolean ownLine = reply.strip().contains("\n") && !reply.startsWith("\r\n");
                text.append("\r\n[From Node ")
                        .append(answer.peer())
                        .append("] ")
                        .append(ownLine ? "\r\n" : "")
                        .append(reply);
            }
        }
        return text.toString();
    }

    private static String asJson(List<PeerAnswer> answers) {
        StringJoiner object = new StringJoiner(",", "{", "}");
        for (PeerAnswer answer : answers) {
            TarnException failure = answer.failure();
            String value = failure != null
                    ? Json.toText(Map.of("err_code", failure.code().number(), "err_text", failure.getMessage()))
                    : answer.json() ? answer.text() : Json.toText(answer.text());
            object.add(Json.toText(answer.peer().toString()) + ":" + value);
        }
        return object.toString();
    }

    private static TarnException combineFailures(List<PeerAnswer> answers, List<PeerAnswer> failed) {
        String message = failed.stream()
                .limit(MAX_FAILURES_LISTED)
                .map(answer ->
                        "[From Node " + answer.peer() + "] " + reason(answer).getMessage())
                .collect(Collectors.joining(" "));
        if (failed.size() > MAX_FAILURES_LISTED) {
            message += " It failed on " + (failed.size() - MAX_FAILURES_LISTED) + " more.";
        }
        if (failed.size() < answers.size()) {
            message += " It did run on " + addresses(answers.stream().filter(answer -> answer.failure() == null))
                    + ". To accept some of the replies, add subset=true.";
        }
        // A permanent error takes precedence over a transient one, since a retry would not cure it.
        ErrorCode code = failed.stream()
                .map(answer -> reason(answer).code())
                .min(Comparator.comparing(ErrorCode::passing))
                .orElseThrow();
        return new TarnException(code, message);
    }

    private static TarnException reason(PeerAnswer failed) {
        return Objects.requireNonNull(failed.failure());
    }

    private static String addresses(Stream<PeerAnswer> answers) {
        return answers.map(answer -> answer.peer().toString()).collect(Collectors.joining(","));
    }
}
