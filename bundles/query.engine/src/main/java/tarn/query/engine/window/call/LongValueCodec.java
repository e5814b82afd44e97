package tarn.query.engine.window.call;

import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.columns.hash.ValueIdTable;
import tarn.columns.memory.MemoryBudget;
import tarn.columns.vector.VectorOps;

/** Turns values of any type into longs and back, so that they can be kept and moved alike. A text becomes an id. */
final class LongValueCodec {
    private final ColumnType type;
    private final @Nullable ValueIdTable texts;
    private long[] encoded = {};
    private int[] ids = {};

    LongValueCodec(ColumnType type, MemoryBudget.Reservation memory) {
        this.type = type;
        texts = type.text() ? ValueIdTable.of(type, memory) : null;
        if (texts != null) {
            // Null takes id 0, as it is 0 in the other types.
            texts.assignIds(Vector.ofNulls(type, 1), 0, 1, new int[1]);
        }
    }

    /** The result is valid until the next call. */
    long[] encode(Vector values, int rows) {
        Vector vector = VectorOps.convert(values, rows, type);
        if (vector instanceof Vector.Longs longs) {
            return longs.values();
        }
        encoded = encoded.length < rows ? new long[rows] : encoded;
        if (texts == null) {
            double[] floats = VectorOps.doubles(vector);
            for (int row = 0; row < rows; row++) {
                encoded[row] = Double.doubleToRawLongBits(floats[row]);
            }
        } else {
            texts.assignIds(vector, 0, rows, ids(rows));
            for (int row = 0; row < rows; row++) {
                encoded[row] = ids[row];
            }
        }
        return encoded;
    }

    /** Null rows must hold 0. The vector may keep both arrays. */
    Vector decode(long[] values, boolean[] nulls, int rows) {
        if (texts != null) {
            int[] textIds = ids(rows);
            for (int row = 0; row < rows; row++) {
                textIds[row] = (int) values[row];
            }
            return texts.valuesOf(textIds, rows);
        }
        boolean[] flags = VectorOps.anyTrue(nulls, 0, rows) ? nulls : null;
        if (type != ColumnType.FLOAT) {
            return new Vector.Longs(type, values, flags);
        }
        double[] floats = new double[rows];
        for (int row = 0; row < rows; row++) {
            floats[row] = Double.longBitsToDouble(values[row]);
        }
        return new Vector.Doubles(floats, flags);
    }

    private int[] ids(int rows) {
        ids = ids.length < rows ? new int[rows] : ids;
        return ids;
    }
}
