package tarn.itests.faults.network;

import java.util.BitSet;
import java.util.StringJoiner;

/** Sets of row numbers. No method changes its arguments. */
final class RowSets {
    private static final int RANGES_SHOWN = 12;

    private RowSets() {}

    static BitSet copy(BitSet rows) {
        return (BitSet) rows.clone();
    }

    static BitSet intersection(BitSet one, BitSet other) {
        BitSet result = copy(one);
        result.and(other);
        return result;
    }

    static BitSet difference(BitSet rows, BitSet others) {
        BitSet result = copy(rows);
        result.andNot(others);
        return result;
    }

    static BitSet range(int from, int to) {
        BitSet result = new BitSet();
        result.set(from, to);
        return result;
    }

    /** Such as {@code 5 rows (1-4, 9)}. */
    static String describe(BitSet rows) {
        StringJoiner ranges = new StringJoiner(", ", rows.cardinality() + " rows (", ")");
        int from = rows.nextSetBit(0);
        for (int shown = 0; from >= 0 && shown < RANGES_SHOWN; shown++) {
            int end = rows.nextClearBit(from);
            ranges.add(end == from + 1 ? Integer.toString(from) : from + "-" + (end - 1));
            from = rows.nextSetBit(end);
        }
        return (from >= 0 ? ranges.add("…") : ranges).toString();
    }
}
