package tarn.ha.protocol;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Schema;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.store.BatchId;
import tarn.api.store.DropRecord;
import tarn.api.store.Receipt;

/** Encodes and decodes the values in replication messages. */
public final class ReplicationCodec {
    /** What 0.2.0 reads. Every message that it would understand has this version. */
    public static final int FIRST_VERSION = 1;

    /** A payload of a table that a statement has changed. */
    static final int VERSION = 2;

    private ReplicationCodec() {}

    @FunctionalInterface
    public interface ReplicationValueWriter<T> {
        void write(T value) throws IOException;
    }

    @FunctionalInterface
    public interface ReplicationValueReader<T> {
        T read() throws IOException;
    }

    public static void writeVersion(DataOutputStream out) throws IOException {
        out.writeByte(FIRST_VERSION);
    }

    public static void readVersion(DataInputStream in, String what) throws IOException {
        int version = in.readUnsignedByte();
        if (version > VERSION) {
            throw new TarnException(
                    ErrorCode.NEWER_FORMAT,
                    "%s has replication format %d, and this node reads up to %d. Update tarn.ha here."
                            .formatted(what, version, VERSION));
        }
    }

    public static <T> void writeList(DataOutputStream out, Collection<T> values, ReplicationValueWriter<T> writer)
            throws IOException {
        out.writeInt(values.size());
        for (T value : values) {
            writer.write(value);
        }
    }

    static <T> List<T> readList(DataInputStream in, ReplicationValueReader<T> reader) throws IOException {
        List<T> values = new ArrayList<>();
        for (int left = in.readInt(); left > 0; left--) {
            values.add(reader.read());
        }
        return values;
    }

    /** Unlike {@code writeUTF}, this takes text of any length. */
    static void writeText(DataOutputStream out, String text) throws IOException {
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        out.writeInt(bytes.length);
        out.write(bytes);
    }

    static String readText(DataInputStream in) throws IOException {
        return new String(in.readNBytes(in.readInt()), StandardCharsets.UTF_8);
    }

    static void writeDrops(DataOutputStream out, List<DropRecord> drops) throws IOException {
        writeList(out, drops, drop -> writeText(out, drop.text()));
    }

    public static List<DropRecord> readDrops(DataInputStream in) throws IOException {
        return readList(in, () -> DropRecord.parse(readText(in)));
    }

    public static void writeHighWaterMarks(
            DataOutputStream out, Map<ReplicatedTable, Map<Integer, Long>> highWaterMarks) throws IOException {
        writeMap(
                out,
                highWaterMarks,
                table -> table.write(out),
                marks -> writeMap(out, marks, out::writeInt, out::writeLong));
    }

    public static Map<ReplicatedTable, Map<Integer, Long>> readHighWaterMarks(DataInputStream in) throws IOException {
        return readMap(in, () -> ReplicatedTable.read(in), () -> readMap(in, in::readInt, in::readLong));
    }

    static void writeSchema(DataOutputStream out, Schema schema) throws IOException {
        writeList(out, schema.columns(), column -> {
            writeText(out, column.name());
            writeText(out, column.type().name());
        });
    }

    static Schema readSchema(DataInputStream in) throws IOException {
        return new Schema(readList(in, () -> new Column(readText(in), ColumnType.valueOf(readText(in)))));
    }

    static void writeReceipt(DataOutputStream out, Receipt receipt) throws IOException {
        out.writeLong(receipt.batch().id());
        writeText(out, receipt.source());
        writeText(out, receipt.hash());
        writeText(out, receipt.instructions());
        out.writeLong(receipt.fileTimeMicros());
        out.writeLong(receipt.rows());
        out.writeLong(receipt.lastRowId());
        writeTextMap(out, receipt.notes());
    }

    static Receipt readReceipt(DataInputStream in, String table, int member) throws IOException {
        return new Receipt(
                new BatchId(member, in.readLong()),
                table,
                readText(in),
                readText(in),
                readText(in),
                in.readLong(),
                in.readLong(),
                in.readLong(),
                readTextMap(in));
    }

    static void writeTextMap(DataOutputStream out, Map<String, String> map) throws IOException {
        writeMap(out, map, key -> writeText(out, key), value -> writeText(out, value));
    }

    static Map<String, String> readTextMap(DataInputStream in) throws IOException {
        return readMap(in, () -> readText(in), () -> readText(in));
    }

    public static <K, V> void writeMap(
            DataOutputStream out, Map<K, V> map, ReplicationValueWriter<K> key, ReplicationValueWriter<V> value)
            throws IOException {
        writeList(out, map.entrySet(), entry -> {
            key.write(entry.getKey());
            value.write(entry.getValue());
        });
    }

    public static <K, V> Map<K, V> readMap(
            DataInputStream in, ReplicationValueReader<K> key, ReplicationValueReader<V> value) throws IOException {
        Map<K, V> map = new HashMap<>();
        for (int left = in.readInt(); left > 0; left--) {
            map.put(key.read(), value.read());
        }
        return map;
    }
}
