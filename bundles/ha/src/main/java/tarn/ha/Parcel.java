package tarn.ha;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import tarn.api.data.Schema;
import tarn.api.store.Drop;
import tarn.api.store.Receipt;
import tarn.api.store.Segment;
import tarn.api.store.Write;
import tarn.columns.codec.BlockCodec;
import tarn.kit.Names;

/**
 * Segments of one database on their way to a replica.
 *
 * @param drops of those tables, which must be applied first
 * @param trimmed whether rows from before the receiver's {@code start_date} were left out
 */
record Parcel(String dbms, List<Drop> drops, boolean trimmed, List<Segment> segments) {
    long rows() {
        return Segment.rows(segments);
    }

    void write(DataOutputStream out) throws IOException {
        Wire.writeText(out, dbms);
        Wire.writeDrops(out, drops);
        out.writeBoolean(trimmed);
        Wire.writeList(out, segments, segment -> write(out, segment));
    }

    /** The parcel's rows can be read until the spool is closed. */
    static Parcel read(DataInputStream in, BlockSpool spool) throws IOException {
        return new Parcel(
                Names.database(Wire.readText(in)),
                Wire.readDrops(in),
                in.readBoolean(),
                Wire.readList(in, () -> readSegment(in, spool)));
    }

    private static void write(DataOutputStream out, Segment segment) throws IOException {
        Wire.writeText(out, segment.table());
        out.writeInt(segment.member());
        out.writeLong(segment.after());
        out.writeLong(segment.upTo());
        Wire.writeSchema(out, segment.write().schema());
        Wire.writeList(out, segment.write().receipts(), receipt -> Wire.writeReceipt(out, receipt));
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

    private static Segment readSegment(DataInputStream in, BlockSpool spool) throws IOException {
        String table = Names.table(Wire.readText(in));
        int member = in.readInt();
        long after = in.readLong();
        long upTo = in.readLong();
        Schema schema = Wire.readSchema(in);
        List<Receipt> receipts = Wire.readList(in, () -> Wire.readReceipt(in, table, member));
        return new Segment(member, after, upTo, new Write(table, schema, spool.take(in), receipts, null));
    }
}
