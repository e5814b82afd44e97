package tarn.columns.alter;

import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.columns.vector.VectorBuilder;
import tarn.columns.vector.VectorOps;

/**
 * Some rows of a column together with its companion.
 *
 * @param odd the values that the column's type cannot hold, as text
 */
record ColumnCells(int rows, Vector values, Vector odd) {
    /** A missing vector stands for nulls. */
    static ColumnCells of(int rows, @Nullable Vector values, @Nullable Vector odd) {
        return new ColumnCells(rows, orNulls(values, rows), VectorOps.widen(orNulls(odd, rows), rows, ColumnType.TEXT));
    }

    private static Vector orNulls(@Nullable Vector vector, int rows) {
        return vector == null ? Vector.ofNulls(ColumnType.TEXT, rows) : vector;
    }

    ColumnCells withoutOddValues() {
        return of(rows, values, null);
    }

    boolean hasOddValues() {
        for (int row = 0; row < rows; row++) {
            if (!odd.isNull(row)) {
                return true;
            }
        }
        return false;
    }

    /** Values that the type cannot hold move to the companion, and those of the companion that it can hold move back. */
    ColumnCells retyped(ColumnType type) {
        Vector converted = ExactConversions.convert(values, rows, type);
        Vector recovered = ExactConversions.convert(odd, rows, type);
        VectorBuilder newValues = new VectorBuilder(type, rows);
        VectorBuilder newOdd = new VectorBuilder(ColumnType.TEXT, rows);
        for (int row = 0; row < rows; row++) {
            if (values.isNull(row)) {
                newValues.add(recovered.get(row));
                newOdd.add(recovered.isNull(row) ? odd.get(row) : null);
            } else {
                newValues.add(converted.get(row));
                newOdd.add(converted.isNull(row) ? ExactConversions.spell(values, row) : odd.get(row));
            }
        }
        return new ColumnCells(rows, newValues.build(), newOdd.build());
    }

    /** Quoted numbers take no words from the companion, which a query folds in by itself. */
    ColumnCells widened(ColumnType type) {
        if (values.type() == type) {
            return this;
        }
        return type == ColumnType.NUMERIC_TEXT
                ? new ColumnCells(rows, ExactConversions.convert(values, rows, type), odd)
                : retyped(type);
    }

    /** One column made of two of the same type. Where a row has a value in both, the other's goes to the companion. */
    ColumnCells joinedWith(ColumnCells other) {
        VectorBuilder newValues = new VectorBuilder(values.type(), rows);
        VectorBuilder newOdd = new VectorBuilder(ColumnType.TEXT, rows);
        for (int row = 0; row < rows; row++) {
            Object own = values.get(row);
            Object offered = other.values.get(row);
            boolean displaced = own != null && offered != null && !own.equals(offered);
            newValues.add(own == null ? offered : own);
            Object second = displaced ? ExactConversions.spell(other.values, row) : other.odd.get(row);
            newOdd.add(odd.isNull(row) ? second : odd.get(row));
        }
        return new ColumnCells(rows, newValues.build(), newOdd.build());
    }
}
