package tarn.query.engine.fanout;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;
import tarn.api.command.Caller;
import tarn.api.command.Cancellation;
import tarn.api.data.BlockSink;
import tarn.api.data.Schema;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.net.PeerCall;

/** Asks nodes, all at once, who they are and whether they hold a table. */
public record ColumnSurvey(LocalTasks local, PeerTasks peers, SilentNodes silent, Executor threads) {
    /**
     * One node's reply.
     *
     * @param schema empty if it has no such table, or failed
     * @param member 0 if it failed, or is too old to say
     * @param cluster the cluster that replicates the database; empty if the database is the node's own
     */
    record Finding(
            Site.Node node, Optional<Schema> schema, int member, String cluster, Optional<TarnException> failure) {
        static Finding failed(Site.Node node, TarnException failure) {
            return new Finding(node, Optional.empty(), 0, "", Optional.of(failure));
        }

        /** Whether the node that was meant has said what it holds, which may be nothing. */
        boolean answered() {
            return failure.map(cause -> cause.code() == ErrorCode.DATABASE_NOT_CONNECTED)
                    .orElse(member == 0 || member == node.member());
        }
    }

    /** Asks nodes that the caller has named, and waits for each. */
    List<Finding> askNamed(List<Site.Node> nodes, TableName table, Routing routing, Cancellation stop) {
        return askAll(nodes, stop, node -> ask(node, table, routing.caller(), routing.timeout(), stop));
    }

    /** Asks members for what the ledger may not show yet, and does not wait for those that are known to be silent. */
    List<Finding> askMembers(List<Site.Node> nodes, TableName table, Cancellation stop) {
        return askAll(
                nodes,
                stop,
                node -> !node.local() && silent.stillSilent(node.address())
                        ? Finding.failed(node, new TarnException(ErrorCode.UNREACHABLE, "It does not answer."))
                        : ask(node, table, PeerCall.NODE, SilentNodes.PATIENCE, stop));
    }

    private List<Finding> askAll(List<Site.Node> nodes, Cancellation stop, Function<Site.Node, Finding> question) {
        List<CompletableFuture<Finding>> asked = new ArrayList<>();
        for (Site.Node node : nodes) {
            Executor where = asked.size() == nodes.size() - 1 ? Runnable::run : threads;
            asked.add(CompletableFuture.supplyAsync(() -> question.apply(node), where));
        }
        List<Finding> findings = asked.stream().map(CompletableFuture::join).toList();
        stop.check();
        return findings;
    }

    private Finding ask(Site.Node node, TableName table, Caller caller, Duration patience, Cancellation stop) {
        Task task = Task.forColumns(table, node.address());
        List<Schema> schemas = new ArrayList<>();
        BlockSink sink = block -> schemas.add(block.schema());
        try {
            TaskResult result =
                    node.local() ? local.run(task, stop, sink) : peers.ask(task, caller, patience, stop, sink);
            return new Finding(node, schemas.stream().findFirst(), result.member(), result.cluster(), Optional.empty());
        } catch (TarnException failure) {
            return Finding.failed(node, failure);
        }
    }
}
