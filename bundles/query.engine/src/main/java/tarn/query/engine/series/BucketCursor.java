package tarn.query.engine.series;

import java.util.Arrays;
import tarn.columns.time.TimeBuckets;

/** Steps through the buckets of a range, once for each series. It finds them a page at a time, so usually only once. */
final class BucketCursor {
    /** What follows the last bucket. */
    static final long END = Long.MAX_VALUE;

    private static final int MAX_PAGE_LENGTH = 16_384;

    private final TimeBuckets buckets;
    private final long from;
    private final long until;
    private long[] page = new long[256];
    private int size;
    private int position;
    private boolean onFirstPage;

    /** An instant in the first bucket after the page. */
    private long rest;

    BucketCursor(TimeBuckets buckets, long from, long until) {
        this.buckets = buckets;
        this.from = from;
        this.until = until;
    }

    void rewind() {
        if (!onFirstPage) {
            rest = from;
            turnPage();
            onFirstPage = true;
        }
        position = 0;
    }

    /** The start of the current bucket. A clock that is set back can return to an earlier one. */
    long start() {
        return position < size ? page[position] : END;
    }

    void advance() {
        if (++position == size && rest < until) {
            turnPage();
            onFirstPage = false;
            position = 0;
        }
    }

    private void turnPage() {
        for (size = 0; size < MAX_PAGE_LENGTH && rest < until; rest = buckets.end(rest)) {
            if (size == page.length) {
                page = Arrays.copyOf(page, 2 * size);
            }
            page[size++] = buckets.start(rest);
        }
    }
}
