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
import tarn.kit.Json;
import tarn.network.Broadcast.Answer;

/** Prints what peers answered, in the shapes that AnyLog's clients expect. */
final class Answers {
    private static final int FAILURES_NAMED = 20;

    private Answers() {}

    /** @param subset whether the answers of some are enough */
    static void print(List<Answer> answers, boolean json, boolean subset, Output output) throws IOException {
        List<Answer> failed =
                answers.stream().filter(answer -> answer.failure() != null).toList();
        if (!failed.isEmpty() && (!subset || failed.size() == answers.size())) {
            throw failure(answers, failed);
        }
        Map<String, String> headers = failed.isEmpty() ? Map.of() : Map.of("Tarn-Missing", addresses(failed.stream()));
        String printed = json ? asJson(answers) : asText(answers);
        if (!printed.isEmpty()) {
            output.open(json ? Output.JSON : Output.TEXT, headers).write(printed.getBytes(UTF_8));
        }
    }

    private static String asText(List<Answer> answers) {
        StringBuilder text = new StringBuilder();
        for (Answer answer : answers) {
            TarnException failure = answer.failure();
            String said = failure == null ? answer.text() : "Error: " + failure.getMessage();
            if (!said.isEmpty()) {
                // A table's first line must stand over its second.
                boolean ownLine = said.strip().contains("\n") && !said.startsWith("\r\n");
                text.append("\r\n[From Node ")
                        .append(answer.peer())
                        .append("] ")
                        .append(ownLine ? "\r\n" : "")
                        .append(said);
            }
        }
        return text.toString();
    }

    private static String asJson(List<Answer> answers) {
        StringJoiner object = new StringJoiner(",", "{", "}");
        for (Answer answer : answers) {
            TarnException failure = answer.failure();
            String value = failure != null
                    ? Json.text(Map.of("err_code", failure.code().number(), "err_text", failure.getMessage()))
                    : answer.json() ? answer.text() : Json.text(answer.text());
            object.add(Json.text(answer.peer().toString()) + ":" + value);
        }
        return object.toString();
    }

    private static TarnException failure(List<Answer> answers, List<Answer> failed) {
        String message = failed.stream()
                .limit(FAILURES_NAMED)
                .map(answer ->
                        "[From Node " + answer.peer() + "] " + reason(answer).getMessage())
                .collect(Collectors.joining(" "));
        if (failed.size() > FAILURES_NAMED) {
            message += " It failed on " + (failed.size() - FAILURES_NAMED) + " more.";
        }
        if (failed.size() < answers.size()) {
            message += " It did run on " + addresses(answers.stream().filter(answer -> answer.failure() == null))
                    + ". To accept some of the replies, add subset=true.";
        }
        // A mistake is reported before what may pass, since trying again would not cure it.
        ErrorCode code = failed.stream()
                .map(answer -> reason(answer).code())
                .min(Comparator.comparing(ErrorCode::passing))
                .orElseThrow();
        return new TarnException(code, message);
    }

    private static TarnException reason(Answer failed) {
        return Objects.requireNonNull(failed.failure());
    }

    private static String addresses(Stream<Answer> answers) {
        return answers.map(answer -> answer.peer().toString()).collect(Collectors.joining(","));
    }
}
