package tarn.ha;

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
import tarn.api.store.Drop;
import tarn.api.store.Receipt;

/** The values that replicas exchange, as bytes. */
final class Wire {
    private static final int VERSION = 1;

    private Wire() {}

    @FunctionalInterface
    interface Writer<T> {
        void write(T value) throws IOException;
    }

    @FunctionalInterface
    interface Reader<T> {
        T read() throws IOException;
    }

    static void writeVersion(DataOutputStream out) throws IOException {
        out.writeByte(VERSION);
    }

    static void readVersion(DataInputStream in, String what) throws IOException {
        int version = in.readUnsignedByte();
        if (version > VERSION) {
            throw new TarnException(
                    ErrorCode.NEWER_FORMAT,
                    "%s has replication format %d, and this node reads up to %d. Update tarn.ha here."
                            .formatted(what, version, VERSION));
        }
    }

    static <T> void writeList(DataOutputStream out, Collection<T> values, Writer<T> writer) throws IOException {
        out.writeInt(values.size());
        for (T value : values) {
            writer.write(value);
        }
    }

    static <T> List<T> readList(DataInputStream in, Reader<T> reader) throws IOException {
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

    static void writeDrops(DataOutputStream out, List<Drop> drops) throws IOException {
        writeList(out, drops, drop -> writeText(out, drop.text()));
    }

    static List<Drop> readDrops(DataInputStream in) throws IOException {
        return readList(in, () -> Drop.parse(readText(in)));
    }

    static void writeHoldings(DataOutputStream out, Map<TableKey, Map<Integer, Long>> holdings) throws IOException {
        writeList(out, holdings.entrySet(), table -> {
            writeText(out, table.getKey().dbms());
            writeText(out, table.getKey().table());
            writeList(out, table.getValue().entrySet(), member -> {
                out.writeInt(member.getKey());
                out.writeLong(member.getValue());
            });
        });
    }

    static Map<TableKey, Map<Integer, Long>> readHoldings(DataInputStream in) throws IOException {
        return readMap(
                in, () -> new TableKey(readText(in), readText(in)), () -> readMap(in, in::readInt, in::readLong));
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
        writeList(out, receipt.notes().entrySet(), note -> {
            writeText(out, note.getKey());
            writeText(out, note.getValue());
        });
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
                readMap(in, () -> readText(in), () -> readText(in)));
    }

    static <K, V> Map<K, V> readMap(DataInputStream in, Reader<K> key, Reader<V> value) throws IOException {
        Map<K, V> map = new HashMap<>();
        for (int left = in.readInt(); left > 0; left--) {
            map.put(key.read(), value.read());
        }
        return map;
    }
}
