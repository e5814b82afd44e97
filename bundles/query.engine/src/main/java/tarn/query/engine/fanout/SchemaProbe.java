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
import tarn.query.engine.task.FragmentTask;
import tarn.query.engine.task.FragmentTaskResult;
import tarn.query.engine.task.LocalTaskRunner;
import tarn.query.engine.task.PeerTimeoutTracker;
import tarn.query.engine.task.QualifiedTableName;
import tarn.query.engine.task.RemoteTaskRunner;

/** Asks nodes, all at once, who they are and whether they hold a table. */
public record SchemaProbe(
        LocalTaskRunner localRunner, RemoteTaskRunner remoteRunner, PeerTimeoutTracker peerHealth, Executor threads) {
    /**
     * One node's reply.
     *
     * @param schema empty if it has no such table, or failed
     * @param member 0 if it failed, or is too old to say
     * @param cluster the cluster that replicates the database; empty if the database is the node's own
     */
    record SchemaReply(
            QuerySite.SiteNode node,
            Optional<Schema> schema,
            int member,
            String cluster,
            Optional<TarnException> failure) {
        static SchemaReply failed(QuerySite.SiteNode node, TarnException failure) {
            return new SchemaReply(node, Optional.empty(), 0, "", Optional.of(failure));
        }

        /** Whether the node that was meant has said what it holds, which may be nothing. */
        boolean isAnswered() {
            return failure.map(cause -> cause.code() == ErrorCode.DATABASE_NOT_CONNECTED)
                    .orElse(member == 0 || member == node.member());
        }
    }

    /** Asks nodes that the caller has named, and waits for each. */
    List<SchemaReply> askNamed(
            List<QuerySite.SiteNode> nodes,
            QualifiedTableName table,
            RoutingOptions routingOptions,
            Cancellation cancellation) {
        return askAll(
                nodes,
                cancellation,
                node -> ask(node, table, routingOptions.caller(), routingOptions.timeout(), cancellation));
    }

    /** Asks members for what the ledger may not show yet, and does not wait for those that are known to be silent. */
    List<SchemaReply> askMembers(List<QuerySite.SiteNode> nodes, QualifiedTableName table, Cancellation cancellation) {
        return askAll(
                nodes,
                cancellation,
                node -> !node.local() && peerHealth.isStillUnresponsive(node.address())
                        ? SchemaReply.failed(node, new TarnException(ErrorCode.UNREACHABLE, "It does not answer."))
                        : ask(node, table, PeerCall.NODE, PeerTimeoutTracker.FAILOVER_TIMEOUT, cancellation));
    }

    private List<SchemaReply> askAll(
            List<QuerySite.SiteNode> nodes,
            Cancellation cancellation,
            Function<QuerySite.SiteNode, SchemaReply> question) {
        List<CompletableFuture<SchemaReply>> pending = new ArrayList<>();
        for (QuerySite.SiteNode node : nodes) {
            Executor executor = pending.size() == nodes.size() - 1 ? Runnable::run : threads;
            pending.add(CompletableFuture.supplyAsync(() -> question.apply(node), executor));
        }
        List<SchemaReply> replies =
                pending.stream().map(CompletableFuture::join).toList();
        cancellation.check();
        return replies;
    }

    private SchemaReply ask(
            QuerySite.SiteNode node,
            QualifiedTableName table,
            Caller caller,
            Duration timeout,
            Cancellation cancellation) {
        FragmentTask task = FragmentTask.forSchema(table, node.address());
        List<Schema> schemas = new ArrayList<>();
        BlockSink sink = block -> schemas.add(block.schema());
        try {
            FragmentTaskResult result = node.local()
                    ? localRunner.run(task, cancellation, sink)
                    : remoteRunner.run(task, caller, timeout, cancellation, sink);
            return new SchemaReply(
                    node, schemas.stream().findFirst(), result.member(), result.cluster(), Optional.empty());
        } catch (TarnException failure) {
            return SchemaReply.failed(node, failure);
        }
    }
}
