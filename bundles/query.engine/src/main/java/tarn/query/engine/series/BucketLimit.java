package tarn.query.engine.series;

import java.util.Locale;
import java.util.concurrent.TimeUnit;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.query.Expr;

/** Refuses to make up more buckets than anyone could read, which a slip in a width or a year would ask for. */
public final class BucketLimit {
    private static final long MAX_BUCKETS = 10_000_000;

    private BucketLimit() {}

    /** Checks a range that one series is about to be given every bucket of. */
    public static void check(Expr.Bucket buckets, long from, long until) {
        double width = (double) buckets.count()
                * TimeUnit.MICROSECONDS.convert(buckets.unit().getDuration());
        double count = ((double) until - from) / width;
        if (count > MAX_BUCKETS) {
            throw new TarnException(
                    ErrorCode.SQL_FAILURE,
                    String.format(
                            Locale.ROOT,
                            "The query would fill %,.0f buckets in a row, and the limit is %,d. Use wider buckets, or a shorter range of time in WHERE.",
                            count,
                            MAX_BUCKETS));
        }
    }
}
