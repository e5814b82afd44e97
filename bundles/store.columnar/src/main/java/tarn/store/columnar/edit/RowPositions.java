package tarn.store.columnar.edit;

import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.LongStream;
import tarn.api.data.Block;
import tarn.api.store.RowSet;

/** Finds the rows of one chunk by origin and {@code row_id}. */
final class RowPositions {
    private static final int POSITION_BITS = 20;
    private static final long[] NONE = {};

    /** For each origin, sorted numbers that are a {@code row_id} followed by its position. */
    private final Map<Integer, long[]> entries = new HashMap<>();

    /** Indexes some of a block's rows. */
    RowPositions(Block block, BitSet positions) {
        int[] origins = RowSet.originsOf(block);
        long[] rowIds = RowSet.rowIdsOf(block);
        Map<Integer, LongStream.Builder> byOrigin = new HashMap<>();
        positions.stream()
                .forEach(row -> byOrigin.computeIfAbsent(origins[row], origin -> LongStream.builder())
                        .add((rowIds[row] << POSITION_BITS) | row));
        byOrigin.forEach(
                (origin, own) -> entries.put(origin, own.build().sorted().toArray()));
    }

    /** Whether an origin has a row from one {@code row_id} to another, both included. */
    boolean hasAny(int origin, long first, long last) {
        long[] own = entries.getOrDefault(origin, NONE);
        int index = indexFrom(own, first);
        return index < own.length && own[index] >> POSITION_BITS <= last;
    }

    /** The position of each of an origin's ascending row ids; -1 where there is no such row. */
    int[] find(int origin, long[] rowIds, int count) {
        long[] own = entries.getOrDefault(origin, NONE);
        int[] positions = new int[count];
        int index = indexFrom(own, rowIds[0]);
        for (int i = 0; i < count; i++) {
            while (index < own.length && own[index] >> POSITION_BITS < rowIds[i]) {
                index++;
            }
            boolean found = index < own.length && own[index] >> POSITION_BITS == rowIds[i];
            positions[i] = found ? (int) (own[index] & ((1 << POSITION_BITS) - 1)) : -1;
        }
        return positions;
    }

    private static int indexFrom(long[] sorted, long rowId) {
        int index = Arrays.binarySearch(sorted, rowId << POSITION_BITS);
        return index >= 0 ? index : -index - 1;
    }
}
