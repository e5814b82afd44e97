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
import tarn.api.http.HttpListeners;
import tarn.api.net.Address;
import tarn.api.net.PeerCall;
import tarn.api.net.PeerClient;
import tarn.kit.net.PeerCallFactory;

/** Applies a bundle change to several nodes, one at a time, and stops at the first that fails. */
final class RollingUpdate {
    /** A peer accepts a change at this path followed by the change's verb, with the operand as the body. */
    static final String CHANGE_PATH_PREFIX = "/bundles/";

    /** Answers 200 once no change is in progress and the latest one has succeeded. */
    static final String STATUS_PATH = CHANGE_PATH_PREFIX + "settled";

    static final String PENDING_HEADER = "tarn-pending";

    private static final Duration READ_TIMEOUT = Duration.ofSeconds(30);
    private static final Duration COMPLETION_TIMEOUT = Duration.ofMinutes(2);
    private static final long POLL_MILLIS = 200;

    private final BundleUpdater updater;
    private final UpdateFiles files;
    private final PeerClient peerClient;
    private final HttpListeners listeners;

    RollingUpdate(BundleUpdater updater, UpdateFiles files, PeerClient peerClient, HttpListeners listeners) {
        this.updater = updater;
        this.files = files;
        this.peerClient = peerClient;
        this.listeners = listeners;
    }

    Reply run(BundleChange change, Invocation call, List<Address> nodes) throws IOException {
        // This node goes last, since it may be replacing the bundles that run the roll-out.
        Optional<Address> self = listeners.peer();
        List<Address> order = nodes.stream()
                .sorted(Comparator.comparing(node -> self.equals(Optional.of(node))))
                .toList();
        List<List<String>> report = new ArrayList<>();
        try (InputStream given = BundleOperandReader.open(change, call);
                StagedFile operand = files.stage(given)) {
            for (Address node : order) {
                try {
                    String result = self.equals(Optional.of(node))
                            ? applyLocally(change, operand)
                            : applyOnPeer(node, change, operand, call);
                    report.add(List.of(node.toString(), result));
                } catch (TarnException failure) {
                    throw stoppedError(order, report, failure);
                }
            }
        }
        return new Reply.Table(List.of("Node", "Result"), report);
    }

    private String applyLocally(BundleChange change, StagedFile operand) throws IOException {
        try (InputStream content = Files.newInputStream(operand.path())) {
            return change.apply(updater, content).message();
        }
    }

    private String applyOnPeer(Address node, BundleChange change, StagedFile operand, Invocation call) {
        BundleChangeResult result = peerClient.call(
                peerCall(node, CHANGE_PATH_PREFIX + change.verb(), out -> Files.copy(operand.path(), out), call),
                (headers, body) -> new BundleChangeResult(
                        new String(body.readAllBytes(), StandardCharsets.UTF_8), headers.containsKey(PENDING_HEADER)));
        if (!result.pending()) {
            return result.message();
        }
        awaitCompletion(node, call);
        return result.message() + " That is done.";
    }

    private void awaitCompletion(Address node, Invocation call) {
        long deadline = System.nanoTime() + COMPLETION_TIMEOUT.toNanos();
        while (true) {
            try {
                Thread.sleep(POLL_MILLIS);
                peerClient.call(peerCall(node, STATUS_PATH, out -> {}, call), (headers, body) -> body.readAllBytes());
                return;
            } catch (TarnException e) {
                // A restarting node opens its port shortly before it registers this path.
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

    private static PeerCall peerCall(Address node, String path, PeerCall.BodyWriter bodyWriter, Invocation call) {
        return PeerCallFactory.forCommand(call, node, path, bodyWriter, READ_TIMEOUT);
    }

    private static TarnException stoppedError(List<Address> order, List<List<String>> done, TarnException failure) {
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
