package tarn.ha.repair;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import tarn.api.data.Column;
import tarn.api.data.ColumnHistory;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.store.DropRecord;
import tarn.api.store.RowSpan;
import tarn.columns.codec.ByteReader;
import tarn.columns.codec.ByteWriter;
import tarn.columns.codec.VectorCodec;
import tarn.kit.schema.IdentifierRules;

/**
 * A member's request for rows that it has lost. The reply is a stream of blocks, then one byte: 1 if the blocks include
 * every requested row within the high-water marks.
 *
 * @param to the intended member, since an address can pass to another node
 * @param drops the table's drops, which the reply must not undo
 * @param history the alterations that the columns' names and types belong to
 */
record RepairRequest(
        String cluster,
        int to,
        String dbms,
        String table,
        RowSpan span,
        List<Column> columns,
        Map<Integer, Long> highWaterMarks,
        List<DropRecord> drops,
        ColumnHistory history) {
    static final String PATH = "/replica/repair";

    /**
     * Requests the table's receipts. The reply has each receipt prefixed with its length, and ends with a length of 0.
     */
    static final String RECEIPTS_PATH = "/replica/receipts";

    /** In a reply whose rows have had all of the caller's changes. */
    static final String HAS_CHANGES_HEADER = "x-tarn-has-changes";

    /** Version 1 has no history, and is sent for tables without one. */
    private static final int VERSION = 2;

    /** A request that names a table and none of its rows. */
    static RepairRequest ofTable(String cluster, int to, String dbms, String table) {
        return new RepairRequest(
                cluster,
                to,
                dbms,
                table,
                new RowSpan(0, 0, null),
                List.of(Column.ROW_ID),
                Map.of(),
                List.of(),
                ColumnHistory.EMPTY);
    }

    byte[] encode() {
        ByteWriter out = new ByteWriter();
        boolean altered = !history.equals(ColumnHistory.EMPTY);
        out.writeByte(altered ? VERSION : 1);
        out.writeText(cluster);
        out.writeSigned(to);
        out.writeText(dbms);
        out.writeText(table);
        out.writeSigned(span.first());
        out.writeSigned(span.last());
        DropRecord.PartitionRange times = span.times();
        out.writeByte(times == null ? 0 : 1);
        if (times != null) {
            out.writeText(times.column());
            out.writeSigned(times.from());
            out.writeSigned(times.to());
        }
        out.writeUnsigned(columns.size());
        for (Column column : columns) {
            out.writeText(column.name());
            VectorCodec.writeType(out, column.type());
        }
        out.writeUnsigned(highWaterMarks.size());
        highWaterMarks.forEach((origin, last) -> {
            out.writeSigned(origin);
            out.writeSigned(last);
        });
        out.writeUnsigned(drops.size());
        drops.forEach(drop -> out.writeText(drop.text()));
        if (altered) {
            out.writeText(history.toString());
        }
        return out.toArray();
    }

    static RepairRequest decode(byte[] bytes) {
        ByteReader in = new ByteReader(bytes, 0);
        int version = in.readByte();
        if (version > VERSION) {
            throw new TarnException(
                    ErrorCode.NEWER_FORMAT, "A replica asks for rows in a newer format. Update tarn.ha here.");
        }
        return new RepairRequest(
                in.readText(),
                (int) in.readSigned(),
                IdentifierRules.database(in.readText()),
                IdentifierRules.storedTable(in.readText()),
                new RowSpan(
                        in.readSigned(),
                        in.readSigned(),
                        in.readByte() == 0
                                ? null
                                : new DropRecord.PartitionRange(in.readText(), in.readSigned(), in.readSigned())),
                readList(in, () -> new Column(in.readText(), VectorCodec.readType(in))),
                readList(in, () -> Map.entry((int) in.readSigned(), in.readSigned())).stream()
                        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue)),
                readList(in, () -> DropRecord.parse(in.readText())),
                version < VERSION ? ColumnHistory.EMPTY : ColumnHistory.parse(in.readText()));
    }

    private static <T> List<T> readList(ByteReader in, Supplier<T> item) {
        List<T> items = new ArrayList<>();
        for (int left = in.readCount(); left > 0; left--) {
            items.add(item.get());
        }
        return items;
    }
}
