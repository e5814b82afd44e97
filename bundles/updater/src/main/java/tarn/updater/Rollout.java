package tarn.updater;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import tarn.api.command.Invocation;
import tarn.api.command.Reply;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.http.Listeners;
import tarn.api.net.Address;
import tarn.api.net.PeerCall;
import tarn.api.net.Peers;
import tarn.kit.PeerCalls;

/** Makes one change on several nodes, one node at a time, and stops at the first that fails. */
final class Rollout {
    /** A peer takes a change at this path followed by the change's word, with the operand as the body. */
    static final String PATH = "/bundles/";

    /** Answers 200 once no change is under way and the latest has held. */
    static final String SETTLED_PATH = PATH + "settled";

    static final String PENDING_HEADER = "tarn-pending";

    private static final Duration SILENCE = Duration.ofSeconds(30);
    private static final Duration SETTLING = Duration.ofMinutes(2);
    private static final long POLL_MILLIS = 200;

    private final Updater updater;
    private final UpdateFiles files;
    private final Peers peers;
    private final Listeners listeners;

    Rollout(Updater updater, UpdateFiles files, Peers peers, Listeners listeners) {
        this.updater = updater;
        this.files = files;
        this.peers = peers;
        this.listeners = listeners;
    }

    Reply run(Change change, Invocation call, List<Address> nodes) throws IOException {
        // This node goes last, since it may be replacing the very bundles that run the roll-out.
        Optional<Address> self = listeners.peer();
        List<Address> order = nodes.stream()
                .sorted(Comparator.comparing(node -> self.equals(Optional.of(node))))
                .toList();
        List<List<String>> report = new ArrayList<>();
        try (InputStream given = Operands.open(change, call);
                StagedFile operand = files.stage(given)) {
            for (Address node : order) {
                try {
                    String result =
                            self.equals(Optional.of(node)) ? here(change, operand) : there(node, change, operand, call);
                    report.add(List.of(node.toString(), result));
                } catch (TarnException failure) {
                    throw stopped(order, report, failure);
                }
            }
        }
        return new Reply.Table(List.of("Node", "Result"), report);
    }

    private String here(Change change, StagedFile operand) throws IOException {
        try (InputStream content = Files.newInputStream(operand.path())) {
            return change.apply(updater, content).message();
        }
    }

    private String there(Address node, Change change, StagedFile operand, Invocation call) {
        Outcome outcome = peers.call(
                peerCall(node, PATH + change.word(), out -> Files.copy(operand.path(), out), call),
                (headers, body) -> new Outcome(
                        new String(body.readAllBytes(), StandardCharsets.UTF_8), headers.containsKey(PENDING_HEADER)));
        if (!outcome.pending()) {
            return outcome.message();
        }
        awaitSettled(node, call);
        return outcome.message() + " That is done.";
    }

    private void awaitSettled(Address node, Invocation call) {
        long deadline = System.nanoTime() + SETTLING.toNanos();
        while (true) {
            try {
                Thread.sleep(POLL_MILLIS);
                peers.call(peerCall(node, SETTLED_PATH, out -> {}, call), (headers, body) -> body.readAllBytes());
                return;
            } catch (TarnException e) {
                // While a node restarts its bundles, it listens a moment before it has this path.
                boolean restarting = e.code().passing() || e.code() == ErrorCode.NOT_FOUND;
                if (!restarting || System.nanoTime() - deadline > 0) {
                    throw e;
                }
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new TarnException(ErrorCode.CANCELLED, "The wait for its restart was interrupted.", e);
            }
        }
    }

    private static PeerCall peerCall(Address node, String path, PeerCall.Content content, Invocation call) {
        return PeerCalls.of(call, node, path, content, SILENCE);
    }

    private static TarnException stopped(List<Address> order, List<List<String>> done, TarnException failure) {
        List<List<String>> report = new ArrayList<>(done);
        report.add(List.of(order.get(done.size()).toString(), "Failed. " + failure.getMessage()));
        order.subList(done.size() + 1, order.size())
                .forEach(node -> report.add(List.of(node.toString(), "Not tried.")));
        return new TarnException(
                failure.code(),
                "The roll-out stopped at " + order.get(done.size()) + ".\n"
                        + report.stream().map(row -> String.join(": ", row)).collect(Collectors.joining("\n")),
                failure);
    }
}
