package tarn.store.columnar.repair;

import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.api.data.Column;
import tarn.api.data.Vector;
import tarn.api.store.RowSet;

/** Identifies a row within its table, on every replica. */
record OriginRowId(int origin, long number) {
    /** Returns null for a row without an origin or a {@code row_id}. */
    static @Nullable OriginRowId of(Block block, int row) {
        Vector origins = block.find(Column.TSD_NAME.name());
        Vector numbers = block.find(Column.ROW_ID.name());
        return origins != null
                        && numbers != null
                        && origins.get(row) instanceof String origin
                        && numbers.get(row) instanceof Long number
                ? new OriginRowId(Integer.parseInt(origin), number)
                : null;
    }

    /** Returns whether the set lacked it. */
    boolean addTo(RowSet set) {
        boolean absent = !set.contains(origin, number);
        set.add(origin, number);
        return absent;
    }
}
