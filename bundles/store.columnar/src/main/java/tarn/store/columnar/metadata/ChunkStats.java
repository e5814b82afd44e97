package tarn.store.columnar.metadata;

import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.query.Expr;
import tarn.columns.codec.ByteReader;
import tarn.columns.codec.ByteWriter;

/**
 * The statistics that stay in memory for every chunk. They are enough to skip it by time or by row id. The file stores
 * them in the column {@code outline}.
 *
 * @param packed whether the chunk is so small that its rows are one part, with no summaries
 * @param sealed whether compaction has finished with the chunk
 */
public record ChunkStats(
        DecodedSize size, boolean packed, boolean sealed, String timeColumn, ColumnRange times, ColumnRange rowIds) {
    private static final int PACKED = 1;
    private static final int SEALED = 2;

    private static final int MAY_BE_NULL = 1;
    private static final int MAY_HAVE_VALUE = 2;
    private static final int BOUNDED = 4;

    /** The range of the time column or the row ids. Any other column's is unknown. */
    public ColumnRange range(Expr.Ref column) {
        if (column.type() == ColumnType.TIMESTAMP && column.name().equals(timeColumn)) {
            return times;
        }
        boolean rowId = column.type() == ColumnType.INT && column.name().equals(Column.ROW_ID.name());
        return rowId ? rowIds : ColumnRange.UNKNOWN;
    }

    public ChunkStats asSealed() {
        return new ChunkStats(size, packed, true, timeColumn, times, rowIds);
    }

    /** The statistics of both chunks' rows together. */
    public ChunkStats plus(ChunkStats other) {
        return new ChunkStats(
                size.plus(other.size),
                false,
                sealed && other.sealed,
                timeColumn,
                timeColumn.equals(other.timeColumn) ? times.union(other.times) : ColumnRange.UNKNOWN,
                rowIds.union(other.rowIds));
    }

    public byte[] encode() {
        ByteWriter out = new ByteWriter();
        out.writeByte((packed ? PACKED : 0) | (sealed ? SEALED : 0));
        out.writeUnsigned(size.rows());
        out.writeUnsigned(size.textBytes());
        out.writeText(timeColumn);
        write(out, times);
        write(out, rowIds);
        return out.toArray();
    }

    public static ChunkStats decode(byte[] bytes) {
        ByteReader in = new ByteReader(bytes, 0);
        int flags = in.readByte();
        return new ChunkStats(
                new DecodedSize(in.readUnsigned(), in.readUnsigned()),
                (flags & PACKED) != 0,
                (flags & SEALED) != 0,
                in.readText().intern(),
                read(in),
                read(in));
    }

    private static void write(ByteWriter out, ColumnRange range) {
        int flags = (range.mayBeNull() ? MAY_BE_NULL : 0) | (range.mayHaveValue() ? MAY_HAVE_VALUE : 0);
        if (range.min() instanceof Long min && range.max() instanceof Long max) {
            out.writeByte(flags | BOUNDED);
            out.writeSigned(min);
            out.writeUnsigned(max - min);
        } else {
            out.writeByte(flags);
        }
    }

    private static ColumnRange read(ByteReader in) {
        int flags = in.readByte();
        if ((flags & BOUNDED) == 0) {
            return (flags & MAY_HAVE_VALUE) == 0 ? ColumnRange.ALL_NULL : ColumnRange.UNKNOWN;
        }
        long min = in.readSigned();
        return new ColumnRange(min, min + in.readUnsigned(), (flags & MAY_BE_NULL) != 0, true);
    }
}
