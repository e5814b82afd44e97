package tarn.columns.codec;

/**
 * Integers whose differences repeat in runs, as row ids, regular timestamps and the codes of devices that report in
 * turn do. Keeping the runs takes far less memory than decoding the values.
 */
final class DeltaRunIntegers extends EncodedIntegers {
    private final long[] steps;
    private final long[] ends;
    private final long[] firstValues;

    DeltaRunIntegers(long start, long[] steps, long[] ends) {
        this.steps = steps;
        this.ends = ends;
        firstValues = new long[steps.length];
        long value = start;
        for (int run = 0; run < steps.length; run++) {
            firstValues[run] = value + steps[run];
            value += steps[run] * (ends[run] - runStart(run));
        }
    }

    @Override
    long[] decodeAll() {
        long[] values = new long[(int) ends[ends.length - 1]];
        for (int run = 0; run < steps.length; run++) {
            long value = firstValues[run];
            long step = steps[run];
            for (int at = runStart(run), end = (int) ends[run]; at < end; at++, value += step) {
                values[at] = value;
            }
        }
        return values;
    }

    @Override
    long[] decodeAt(int[] positions, int count) {
        long[] taken = new long[count];
        int run = 0;
        for (int i = 0; i < count; i++) {
            while (ends[run] <= positions[i]) {
                run++;
            }
            taken[i] = firstValues[run] + steps[run] * (positions[i] - runStart(run));
        }
        return taken;
    }

    @Override
    void setRowsInRange(long low, long high, long[] bitmap) {
        for (int run = 0; run < steps.length; run++) {
            long first = firstValues[run];
            long step = steps[run];
            int start = runStart(run);
            int length = (int) ends[run] - start;
            long last = first + step * (length - 1);
            if (step < 0 || step > Integer.MAX_VALUE || last < first) {
                for (int i = 0; i < length; i++) {
                    long value = first + step * i;
                    bitmap[(start + i) / Long.SIZE] |= (low <= value && value <= high ? 1L : 0L) << (start + i);
                }
            } else if (low <= last && first <= high) {
                int from = low <= first ? 0 : (int) ((low - first - 1) / step) + 1;
                int to = last <= high ? length : (int) ((high - first) / step) + 1;
                setBits(bitmap, start + from, start + to);
            }
        }
    }

    @Override
    long heapBytes() {
        return 24L * steps.length;
    }

    private int runStart(int run) {
        return run == 0 ? 0 : (int) ends[run - 1];
    }

    private static void setBits(long[] bitmap, int from, int to) {
        for (int at = from; at < to; at = (at / Long.SIZE + 1) * Long.SIZE) {
            bitmap[at / Long.SIZE] |= (-1L >>> Math.max(0, Long.SIZE - (to - at))) << at;
        }
    }
}
