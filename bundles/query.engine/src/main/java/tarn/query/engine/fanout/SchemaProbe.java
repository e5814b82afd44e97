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
import tarn.query.engine.fanout.QuerySite.SiteNode;
import tarn.query.engine.task.FragmentTask;
import tarn.query.engine.task.FragmentTaskResult;
import tarn.query.engine.task.LocalTaskRunner;
import tarn.query.engine.task.PeerTimeoutTracker;
import tarn.query.engine.task.QualifiedTableName;
import tarn.query.engine.task.RemoteTaskRunner;

/** Asks nodes in parallel for their member id, their cluster and their schema of a table. */
public record SchemaProbe(
        LocalTaskRunner localRunner, RemoteTaskRunner remoteRunner, PeerTimeoutTracker peerTimeouts, Executor threads) {
    /**
     * One node's reply.
     *
     * @param schema empty if the node has no such table, or failed
     * @param member 0 if the node failed, or runs a version that does not report it
     * @param cluster the cluster that replicates the database; empty if the database is not replicated
     */
    record SchemaReply(
            SiteNode node, Optional<Schema> schema, int member, String cluster, Optional<TarnException> failure) {
        static SchemaReply failed(SiteNode node, TarnException failure) {
            return new SchemaReply(node, Optional.empty(), 0, "", Optional.of(failure));
        }

        /** Whether the intended member replied. A reply that it has no such table or database counts. */
        boolean isAnswered() {
            return failure.map(cause -> cause.code() == ErrorCode.DATABASE_NOT_CONNECTED)
                    .orElse(member == 0 || member == node.member());
        }
    }

    /** Asks nodes that the caller has named, and waits for each. */
    List<SchemaReply> probeNamedNodes(
            List<SiteNode> nodes, QualifiedTableName table, RoutingOptions routing, Cancellation cancellation) {
        return probeAll(
                nodes, cancellation, node -> probe(node, table, routing.caller(), routing.timeout(), cancellation));
    }

    /**
     * Asks cluster members, whose tables may be newer than the ledger's. Skips those that are known to be unresponsive.
     */
    List<SchemaReply> probeMembers(List<SiteNode> nodes, QualifiedTableName table, Cancellation cancellation) {
        return probeAll(
                nodes,
                cancellation,
                node -> !node.local() && peerTimeouts.isStillUnresponsive(node.address())
                        ? SchemaReply.failed(node, new TarnException(ErrorCode.UNREACHABLE, "It does not answer."))
                        : probe(node, table, PeerCall.NODE, PeerTimeoutTracker.FAILOVER_TIMEOUT, cancellation));
    }

    private List<SchemaReply> probeAll(
            List<SiteNode> nodes, Cancellation cancellation, Function<SiteNode, SchemaReply> question) {
        List<CompletableFuture<SchemaReply>> pending = new ArrayList<>();
        for (SiteNode node : nodes) {
            Executor executor = pending.size() == nodes.size() - 1 ? Runnable::run : threads;
            pending.add(CompletableFuture.supplyAsync(() -> question.apply(node), executor));
        }
        List<SchemaReply> replies =
                pending.stream().map(CompletableFuture::join).toList();
        cancellation.check();
        return replies;
    }

    private SchemaReply probe(
            SiteNode node, QualifiedTableName table, Caller caller, Duration timeout, Cancellation cancellation) {
        FragmentTask task = FragmentTask.forSchema(table, node.address());
        List<Schema> schemas = new ArrayList<>();
        BlockSink sink = block -> schemas.add(block.schema());
        try {
            FragmentTaskResult result = node.local()
                    ? localRunner.run(task, cancellation, sink)
                    : remoteRunner.run(task, caller, timeout, cancellation, sink);
            return new SchemaReply(
                    node,
                    schemas.stream().findFirst().map(schema -> schema.withProperties(result.properties())),
                    result.member(),
                    result.cluster(),
                    Optional.empty());
        } catch (TarnException failure) {
            return SchemaReply.failed(node, failure);
        }
    }
}
