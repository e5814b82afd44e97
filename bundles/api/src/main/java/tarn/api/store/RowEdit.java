package tarn.api.store;

import java.util.List;
import tarn.api.data.Rows;

/**
 * What a write does to rows that were stored before it. Rows that are not in the table are passed over.
 *
 * @param updated the rows that {@code values} may name
 * @param values blocks of the {@link RowSet#ID_COLUMNS} and the columns to overwrite, with nulls too. They come in any
 *     order, may differ in their columns, and name a cell at most once. A vector's type is its column's, or widens to it.
 */
public record RowEdit(RowSet deleted, RowSet updated, Rows values) {
    public static final RowEdit NONE = new RowEdit(new RowSet(), new RowSet(), Rows.of(List.of()));

    public static RowEdit deleting(RowSet rows) {
        return new RowEdit(rows, NONE.updated, NONE.values);
    }

    public boolean isEmpty() {
        return deleted.isEmpty() && updated.isEmpty();
    }
}
