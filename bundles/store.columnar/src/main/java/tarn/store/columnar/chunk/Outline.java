package tarn.store.columnar.chunk;

import java.util.List;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.query.Expr;
import tarn.columns.codec.ByteReader;
import tarn.columns.codec.ByteWriter;

/**
 * The little that stays in memory for every chunk: enough to skip it by time or by row id.
 *
 * @param packed whether it is so small that its rows are one part, with no summaries
 * @param settled whether compaction is done with it
 */
public record Outline(Size size, boolean packed, boolean settled, String timeColumn, Range times, Range rowIds) {
    private static final int PACKED = 1;
    private static final int SETTLED = 2;

    private static final int MAY_BE_NULL = 1;
    private static final int MAY_HAVE_VALUE = 2;
    private static final int BOUNDED = 4;

    /** What this says of a column. */
    public Range range(Expr.Ref column) {
        if (column.type() == ColumnType.TIMESTAMP && column.name().equals(timeColumn)) {
            return times;
        }
        boolean rowId = column.type() == ColumnType.INT && column.name().equals(Column.ROW_ID.name());
        return rowId ? rowIds : Range.UNKNOWN;
    }

    /** The outline of some chunks' rows together. */
    public static Outline of(List<Chunk> chunks) {
        Outline outline = chunks.get(0).outline();
        for (int i = 1; i < chunks.size(); i++) {
            outline = outline.plus(chunks.get(i).outline());
        }
        return outline;
    }

    public Outline asSettled() {
        return new Outline(size, packed, true, timeColumn, times, rowIds);
    }

    private Outline plus(Outline other) {
        return new Outline(
                size.plus(other.size),
                false,
                settled && other.settled,
                timeColumn,
                timeColumn.equals(other.timeColumn) ? times.plus(other.times) : Range.UNKNOWN,
                rowIds.plus(other.rowIds));
    }

    public byte[] encode() {
        ByteWriter out = new ByteWriter();
        out.writeByte((packed ? PACKED : 0) | (settled ? SETTLED : 0));
        out.writeUnsigned(size.rows());
        out.writeUnsigned(size.textBytes());
        out.writeText(timeColumn);
        write(out, times);
        write(out, rowIds);
        return out.toArray();
    }

    public static Outline decode(byte[] bytes) {
        ByteReader in = new ByteReader(bytes, 0);
        int flags = in.readByte();
        return new Outline(
                new Size(in.readUnsigned(), in.readUnsigned()),
                (flags & PACKED) != 0,
                (flags & SETTLED) != 0,
                in.readText().intern(),
                read(in),
                read(in));
    }

    private static void write(ByteWriter out, Range range) {
        int flags = (range.mayBeNull() ? MAY_BE_NULL : 0) | (range.mayHaveValue() ? MAY_HAVE_VALUE : 0);
        if (range.least() instanceof Long least && range.greatest() instanceof Long greatest) {
            out.writeByte(flags | BOUNDED);
            out.writeSigned(least);
            out.writeUnsigned(greatest - least);
        } else {
            out.writeByte(flags);
        }
    }

    private static Range read(ByteReader in) {
        int flags = in.readByte();
        if ((flags & BOUNDED) == 0) {
            return (flags & MAY_HAVE_VALUE) == 0 ? Range.ALL_NULL : Range.UNKNOWN;
        }
        long least = in.readSigned();
        return new Range(least, least + in.readUnsigned(), (flags & MAY_BE_NULL) != 0, true);
    }
}
