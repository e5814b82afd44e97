package tarn.ha.protocol;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tarn.api.data.Block;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Rows;
import tarn.api.data.Schema;
import tarn.api.data.TableProperties;
import tarn.api.data.Vector;
import tarn.api.store.BatchId;
import tarn.api.store.DropRecord;
import tarn.api.store.Receipt;
import tarn.api.store.RowSegment;
import tarn.api.store.Write;
import tarn.kit.testing.FakeHome;

class ReplicationPayloadTest {
    private static final int BLOCK = 100_000;
    private static final Receipt RECEIPT =
            new Receipt(new BatchId(7, 3), "温度", "pump", "0", "0", 1, 2, 3, Map.of(Receipt.ONCE, ""));
    private static final List<DropRecord> DROPS = List.of(new DropRecord("plant", "温度", Map.of(7, 1L, 9, 4L), null));

    private static byte[] encodePayload(int blocks) throws IOException {
        Rows rows = reader -> LongStream.range(0, blocks).forEach(i -> {
            long[] ids = LongStream.range(i * BLOCK, (i + 1) * BLOCK).toArray();
            reader.accept(new Block(BLOCK, List.of("row_id"), List.of(new Vector.Longs(ColumnType.INT, ids, null))));
        });
        Write write = new Write("温度", new Schema(List.of(Column.ROW_ID)), rows, List.of(RECEIPT), null);
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        new ReplicationPayload("plant", DROPS, false, List.of(new RowSegment(7, 1, 3, write)))
                .write(new DataOutputStream(bytes));
        return bytes.toByteArray();
    }

    private static DataInputStream inputOf(byte[] bytes, int length) {
        return new DataInputStream(new ByteArrayInputStream(bytes, 0, length));
    }

    @Test
    void rowsBeyondMemoryCanBeReadTwiceInOrder(@TempDir Path home) throws IOException {
        byte[] bytes = encodePayload(60);
        try (BlockSpool spool = new BlockSpool(new FakeHome(home))) {
            ReplicationPayload payload = ReplicationPayload.read(inputOf(bytes, bytes.length), spool);
            Write write = payload.segments().get(0).write();
            assertEquals(DROPS, payload.drops());
            assertEquals(List.of(RECEIPT), write.receipts());
            for (int pass = 0; pass < 2; pass++) {
                List<Long> firsts = new ArrayList<>();
                write.rows()
                        .forEach(block ->
                                firsts.add(((Vector.Longs) block.vectors().get(0)).values()[0] / BLOCK));
                assertEquals(LongStream.range(0, 60).boxed().toList(), firsts);
            }
        }
    }

    @Test
    void propertiesTravelAndLargeIntegersAreMarkedEvenIfTheSenderHasNone(@TempDir Path home) throws IOException {
        Block block = new Block(
                1, List.of("n"), List.of(new Vector.Longs(ColumnType.INT, new long[] {(1L << 53) + 1}, null)));
        TableProperties sent = TableProperties.NONE.withTimeColumn("ts");
        Write write = new Write("t", block.schema().withProperties(sent), Rows.of(List.of(block)), List.of(), null);
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        new ReplicationPayload("plant", List.of(), false, List.of(new RowSegment(7, 0, 1, write)))
                .write(new DataOutputStream(out));
        assertEquals(sent.withLargeIntegers("n"), propertiesOf(out, out.size(), home));
        int trailer = 1 + 3 * Integer.BYTES + "time_column".length() + "ts".length();
        assertEquals(TableProperties.NONE.withLargeIntegers("n"), propertiesOf(out, out.size() - trailer, home));
    }

    private static TableProperties propertiesOf(ByteArrayOutputStream bytes, int length, Path home) throws IOException {
        try (BlockSpool spool = new BlockSpool(new FakeHome(home))) {
            ReplicationPayload payload = ReplicationPayload.read(inputOf(bytes.toByteArray(), length), spool);
            return payload.segments().get(0).write().schema().properties();
        }
    }

    @Test
    void aTruncatedPayloadIsRefused(@TempDir Path home) throws IOException {
        byte[] bytes = encodePayload(1);
        try (BlockSpool spool = new BlockSpool(new FakeHome(home))) {
            assertThrows(EOFException.class, () -> ReplicationPayload.read(inputOf(bytes, bytes.length - 1), spool));
        }
    }
}
