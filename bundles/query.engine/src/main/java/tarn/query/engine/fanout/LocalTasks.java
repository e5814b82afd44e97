package tarn.query.engine.fanout;

import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import tarn.api.command.Cancellation;
import tarn.api.data.Block;
import tarn.api.data.BlockSink;
import tarn.api.data.Column;
import tarn.api.data.Schema;
import tarn.api.data.Vector;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.ledger.Topology;
import tarn.api.load.Replication;
import tarn.api.node.Variables;
import tarn.api.query.Fragment;
import tarn.api.query.ScanReport;
import tarn.api.store.Databases;
import tarn.api.wiring.Switchboard;

/** Runs tasks on this node's databases, whether this node or a peer asks. */
public final class LocalTasks {
    private final Databases databases;
    private final Topology topology;
    private final Replication replication;
    private final Switchboard switchboard;
    private final Variables variables;
    private final AtomicInteger running = new AtomicInteger();

    public LocalTasks(
            Databases databases,
            Topology topology,
            Replication replication,
            Switchboard switchboard,
            Variables variables) {
        this.databases = databases;
        this.topology = topology;
        this.replication = replication;
        this.switchboard = switchboard;
        this.variables = variables;
    }

    public int running() {
        return running.get();
    }

    ScanReport run(Task task, Cancellation cancellation, BlockSink sink) {
        boolean replicated = switchboard.provides(Replication.class);
        if (!task.cluster().isEmpty()) {
            checkFitToAnswer(task.cluster(), replicated);
        }
        if (task.fragment() == null) {
            databases
                    .schema(task.dbms(), task.table())
                    .map(LocalTasks::rowOfNulls)
                    .ifPresent(sink::accept);
            return ScanReport.NONE;
        }
        Fragment fragment = new Extensions(task, variables).fill(task.fragment());
        if (task.committed() && replicated) {
            fragment = replication
                    .committed(task.dbms(), task.table())
                    .map(fragment::and)
                    .orElse(fragment);
        }
        running.incrementAndGet();
        try {
            return databases.scan(task.dbms(), fragment, cancellation, sink);
        } finally {
            running.decrementAndGet();
        }
    }

    /** An address may have passed to another site, whose rows would then be counted twice. */
    private void checkFitToAnswer(String cluster, boolean replicated) {
        if (topology.ownCluster().filter(own -> own.id().equals(cluster)).isEmpty()) {
            throw new TarnException(
                    ErrorCode.NO_OPERATOR, "The node at that address is not an operator of this cluster.");
        }
        Optional<String> behind = replicated ? replication.behind() : Optional.empty();
        if (behind.isPresent()) {
            throw new TarnException(ErrorCode.BUSY, behind.get());
        }
    }

    private static Block rowOfNulls(Schema schema) {
        return new Block(
                1,
                schema.columns().stream().map(Column::name).toList(),
                schema.columns().stream()
                        .map(column -> Vector.ofNulls(column.type(), 1))
                        .toList());
    }
}
