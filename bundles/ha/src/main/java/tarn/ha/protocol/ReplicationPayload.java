package tarn.ha.protocol;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import tarn.api.data.Rows;
import tarn.api.data.Schema;
import tarn.api.data.TableProperties;
import tarn.api.store.DropRecord;
import tarn.api.store.Receipt;
import tarn.api.store.RowSegment;
import tarn.api.store.Write;
import tarn.columns.codec.BlockCodec;
import tarn.kit.schema.IdentifierRules;

/**
 * The body of a push or of a pull's reply: segments of one database.
 *
 * @param drops the drops of the segments' tables, which must be applied first
 * @param trimmed whether rows from before the receiver's {@code start_date} were left out
 */
public record ReplicationPayload(String dbms, List<DropRecord> drops, boolean trimmed, List<RowSegment> segments) {
    public long rows() {
        return RowSegment.rows(segments);
    }

    /** The least version of the protocol in which it means what it should. */
    public int version() {
        return segments.stream()
                        .anyMatch(segment -> segment.isChange()
                                || segment.senderMarks() != null
                                || segment.write().schema().properties().lastCounter() > 0)
                ? ReplicationCodec.VERSION
                : ReplicationCodec.FIRST_VERSION;
    }

    public void write(DataOutputStream out) throws IOException {
        ReplicationCodec.writeText(out, dbms);
        ReplicationCodec.writeDrops(out, drops);
        out.writeBoolean(trimmed);
        ReplicationCodec.writeList(out, segments, segment -> write(out, segment));
        // The properties come last, where 0.2.0 does not look for them.
        out.writeBoolean(true);
        for (RowSegment segment : segments) {
            ReplicationCodec.writeTextMap(
                    out, segment.write().schema().properties().entries());
        }
        if (version() > ReplicationCodec.FIRST_VERSION) {
            out.writeBoolean(true);
            for (RowSegment segment : segments) {
                ReplicationCodec.writeMap(
                        out,
                        Objects.requireNonNullElse(segment.senderMarks(), Map.of()),
                        out::writeInt,
                        out::writeLong);
            }
        }
    }

    /** The payload's rows can be read until the spool is closed. */
    public static ReplicationPayload read(DataInputStream in, BlockSpool spool) throws IOException {
        String dbms = IdentifierRules.database(ReplicationCodec.readText(in));
        List<DropRecord> drops = ReplicationCodec.readDrops(in);
        boolean trimmed = in.readBoolean();
        List<RowSegment> segments = ReplicationCodec.readList(in, () -> readSegment(in, spool));
        if (in.read() > 0) {
            for (int i = 0; i < segments.size(); i++) {
                segments.set(i, withProperties(segments.get(i), new TableProperties(ReplicationCodec.readTextMap(in))));
            }
        }
        if (in.read() > 0) {
            for (int i = 0; i < segments.size(); i++) {
                segments.set(i, segments.get(i).sentWith(ReplicationCodec.readMap(in, in::readInt, in::readLong)));
            }
        }
        return new ReplicationPayload(dbms, drops, trimmed, segments);
    }

    private static RowSegment withProperties(RowSegment segment, TableProperties sent) {
        Write write = segment.write();
        Schema schema = write.schema().withProperties(sent.merge(write.schema().properties()));
        return new RowSegment(
                segment.member(),
                segment.after(),
                segment.upTo(),
                new Write(write.table(), schema, write.rows(), write.receipts(), null));
    }

    private static void write(DataOutputStream out, RowSegment segment) throws IOException {
        ReplicationCodec.writeText(out, segment.table());
        out.writeInt(segment.member());
        out.writeLong(segment.after());
        out.writeLong(segment.upTo());
        ReplicationCodec.writeSchema(out, segment.write().schema());
        ReplicationCodec.writeList(
                out, segment.write().receipts(), receipt -> ReplicationCodec.writeReceipt(out, receipt));
        try {
            segment.write().rows().forEach(block -> {
                try {
                    BlockCodec.write(out, block);
                } catch (IOException failure) {
                    throw new UncheckedIOException(failure);
                }
            });
        } catch (UncheckedIOException failure) {
            throw failure.getCause();
        }
        BlockCodec.writeEnd(out);
    }

    /** Marks large integers itself, since the sender has no mark for rows that 0.2.0 stored. */
    private static RowSegment readSegment(DataInputStream in, BlockSpool spool) throws IOException {
        String table = IdentifierRules.storedTable(ReplicationCodec.readText(in));
        int member = in.readInt();
        long after = in.readLong();
        long upTo = in.readLong();
        Schema schema = ReplicationCodec.readSchema(in);
        List<Receipt> receipts = ReplicationCodec.readList(in, () -> ReplicationCodec.readReceipt(in, table, member));
        TableProperties[] marks = {TableProperties.NONE};
        Rows rows = spool.readRows(in, block -> marks[0] = marks[0].withLargeIntegersOf(block));
        return new RowSegment(
                member, after, upTo, new Write(table, schema.withProperties(marks[0]), rows, receipts, null));
    }
}
