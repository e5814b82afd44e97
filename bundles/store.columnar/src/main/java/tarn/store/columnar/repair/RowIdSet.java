package tarn.store.columnar.repair;

import java.util.BitSet;
import java.util.HashMap;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.api.data.Column;
import tarn.api.data.Vector;
import tarn.api.store.RowSpan;

/** A set of rows, identified by origin and {@code row_id}. It takes about one bit for each. */
final class RowIdSet {
    private static final int PAGE_BITS = 14;
    private static final int PAGE_MASK = (1 << PAGE_BITS) - 1;

    private final Map<OriginRowId, BitSet> pages = new HashMap<>();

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
    }

    void addAll(Block ids) {
        for (int row = 0; row < ids.rows(); row++) {
            OriginRowId id = OriginRowId.of(ids, row);
            if (id != null) {
                add(id);
            }
        }
    }

    /** Returns whether the id was absent. */
    boolean add(OriginRowId id) {
        BitSet page =
                pages.computeIfAbsent(new OriginRowId(id.origin(), id.number() >> PAGE_BITS), key -> new BitSet());
        int bit = (int) id.number() & PAGE_MASK;
        boolean absent = !page.get(bit);
        page.set(bit);
        return absent;
    }

    /** A span that covers every row up to the high-water marks that is not in the set; empty if there is none. */
    Optional<RowSpan> gaps(Map<Integer, Long> highWaterMarks) {
        LongSummaryStatistics absent = new LongSummaryStatistics();
        highWaterMarks.forEach((origin, last) -> {
            for (long start = 0; start <= last; start += PAGE_MASK + 1) {
                BitSet page = pages.getOrDefault(new OriginRowId(origin, start >> PAGE_BITS), new BitSet());
                int first = page.nextClearBit(start == 0 ? 1 : 0);
                int end = (int) Math.min(PAGE_MASK, last - start);
                if (first <= end) {
                    absent.accept(start + first);
                    absent.accept(start + page.previousClearBit(end));
                }
            }
        });
        return absent.getCount() == 0
                ? Optional.empty()
                : Optional.of(new RowSpan(absent.getMin(), absent.getMax(), null));
    }
}
