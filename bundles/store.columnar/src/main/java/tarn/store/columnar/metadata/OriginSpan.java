package tarn.store.columnar.metadata;

import java.util.List;
import tarn.api.data.Block;
import tarn.api.store.RowSet;

/** The least and greatest {@code row_id} of one origin in a chunk. */
public record OriginSpan(int origin, long first, long last) {
    /** Those of a block that has the rows' ids. */
    public static List<OriginSpan> of(Block ids) {
        RowSet rows = new RowSet();
        rows.addRowsOf(ids);
        return rows.lastRowIds().entrySet().stream()
                .map(last -> new OriginSpan(last.getKey(), rows.next(last.getKey(), 0), last.getValue()))
                .toList();
    }

    public boolean intersects(RowSet rows) {
        long next = rows.next(origin, first);
        return next >= 0 && next <= last;
    }
}
