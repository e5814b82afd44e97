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
import tarn.api.ledger.Cluster;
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
            checkFitToAnswer(task, replicated);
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

    /** An address may have passed to another site, whose rows would count twice, or to a wiped node, which has none. */
    private void checkFitToAnswer(Task task, boolean replicated) {
        Cluster cluster = topology.ownCluster()
                .filter(own -> own.id().equals(task.cluster()) && topology.memberId() == task.member())
                .orElseThrow(() -> new TarnException(
                        ErrorCode.NO_OPERATOR,
                        "The node at that address is not an operator of this cluster, as the ledger lists them."));
        Optional<String> behind = replicated ? replication.behind() : Optional.empty();
        if (behind.isPresent()) {
            throw new TarnException(ErrorCode.BUSY, behind.get());
        }
        if (cluster.members().size() > 1 && neverHad(task)) {
            throw new TarnException(
                    ErrorCode.BUSY,
                    "This member is behind: its cluster holds %s.%s, and it has yet to receive that table."
                            .formatted(task.dbms(), task.table()));
        }
    }

    /** The ledger tells a member of a table even when the replica that loaded it cannot. */
    private boolean neverHad(Task task) {
        return databases.schema(task.dbms(), task.table()).isEmpty()
                && databases.drops(task.dbms(), task.table()).isEmpty();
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
