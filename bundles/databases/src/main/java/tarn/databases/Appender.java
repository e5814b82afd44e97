package tarn.databases;

import java.util.ArrayList;
import java.util.List;
import tarn.api.error.TarnException;
import tarn.api.ledger.Topology;
import tarn.api.node.ErrorLog;
import tarn.api.store.Receipt;
import tarn.api.store.Segment;
import tarn.api.store.Write;

/** Commits writes, and keeps in step with them what the node knows: its holdings, held batches and the ledger. */
final class Appender {
    private final HeldBatches held;
    private final Partitions partitions;
    private final Dropper dropper;
    private final CommitAudits audits;
    private final Topology topology;
    private final ErrorLog errors;

    Appender(
            HeldBatches held,
            Partitions partitions,
            Dropper dropper,
            CommitAudits audits,
            Topology topology,
            ErrorLog errors) {
        this.held = held;
        this.partitions = partitions;
        this.dropper = dropper;
        this.audits = audits;
        this.topology = topology;
        this.errors = errors;
    }

    void write(Connection connection, List<Write> writes) {
        connection.writing(() -> {
            commit(connection, writes);
            return writes;
        });
    }

    void append(Connection connection, List<Segment> segments) {
        connection.writing(() -> {
            try {
                commit(connection, segments.stream().map(Segment::write).toList());
            } catch (TarnException failure) {
                if (!storedAfterAll(connection, segments.get(0))) {
                    throw failure;
                }
                segments.forEach(
                        segment -> acknowledge(connection, segment.write().receipts()));
            }
            for (Segment segment : segments) {
                dropper.reapply(connection, segment);
                publish(connection, segment.table());
            }
            return segments;
        });
    }

    private void commit(Connection connection, List<Write> writes) {
        List<Receipt> receipts = new ArrayList<>();
        List<Write> hinted = new ArrayList<>();
        for (Write write : writes) {
            receipts.addAll(write.receipts());
            hinted.add(new Write(
                    write.table(),
                    write.schema(),
                    write.rows(),
                    write.receipts(),
                    partitions
                            .rule(connection.name(), write.table(), write.schema())
                            .orElse(null)));
        }
        // A loss is looked for first, since this commit could cover it up.
        audits.of(connection).ifPresent(CommitAudit::missing);
        held.beforeWrite(connection.name(), receipts);
        try {
            connection.store().write(connection.database(), hinted);
        } catch (RuntimeException | OutOfMemoryError failure) {
            writes.forEach(write -> connection.forget(write.table()));
            if (connection.database().option("file").isEmpty()) {
                // A server may have been restored to an earlier state.
                connection.forgetAll();
            }
            throw failure;
        }
        receipts.forEach(
                receipt -> connection.advance(receipt.table(), receipt.batch().member(), receipt.lastRowId()));
        acknowledge(connection, receipts);
    }

    private void acknowledge(Connection connection, List<Receipt> receipts) {
        audits.of(connection).ifPresent(audit -> audit.acknowledge(receipts));
        held.afterWrite(connection.name(), receipts);
    }

    /** A server can commit and then lose its connection, and the caller must not be told to send those rows again. */
    private static boolean storedAfterAll(Connection connection, Segment segment) {
        try {
            return connection.lastRowIds(segment.table()).getOrDefault(segment.member(), 0L) >= segment.upTo();
        } catch (TarnException unreachable) {
            return false;
        } finally {
            connection.forget(segment.table());
        }
    }

    /** The rows are stored by now, so a failure here must not reach the caller. The next commit tries again. */
    private void publish(Connection connection, String table) {
        try {
            connection
                    .store()
                    .schema(connection.database(), table)
                    .ifPresent(schema -> topology.publish(connection.name(), table, schema));
        } catch (TarnException failure) {
            errors.add("Table %s.%s is not in the ledger yet. %s"
                    .formatted(connection.name(), table, failure.getMessage()));
        }
    }
}
