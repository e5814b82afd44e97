package tarn.bench.data;

import java.util.Arrays;
import java.util.stream.Collectors;

/**
 * A query, from which each engine writes its own SQL. It outputs its bucket, then its tags, then its selection.
 *
 * @param where empty for none; times in it are ISO literals
 * @param minutes the width of its buckets; 0 for none
 * @param zoned whether the buckets are on the clock of {@link #ZONE}. Engines print those differently, so they are not
 *     output.
 * @param tail ORDER BY and LIMIT
 */
public record BenchmarkQuery(
        String name, Kind kind, String select, String where, int minutes, boolean zoned, String tags, String tail) {
    public static final String ZONE = "Asia/Kolkata";

    /** An hour's start on that zone's clock, in UTC. */
    public static final String ZONE_ORIGIN = "1970-01-01 00:30:00";

    /** The classes of the speed targets, each with the ratio that it asks for. */
    public enum Kind {
        AGGREGATE(10),
        FILTERED(2),
        LOOKUP(1),
        RAW(2);

        private final double target;

        Kind(double target) {
            this.target = target;
        }

        public double target() {
            return target;
        }

        /** The others are measured against the faster of QuestDB and DuckDB. */
        public boolean againstQuestDbAlone() {
            return this == LOOKUP || this == RAW;
        }
    }

    public static BenchmarkQuery of(String name, Kind kind, String select) {
        return new BenchmarkQuery(name, kind, select, "", 0, false, "", "");
    }

    public BenchmarkQuery where(String condition) {
        return new BenchmarkQuery(name, kind, select, condition, minutes, zoned, tags, tail);
    }

    public BenchmarkQuery every(int width) {
        return new BenchmarkQuery(name, kind, select, where, width, zoned, tags, tail);
    }

    public BenchmarkQuery inZone() {
        return new BenchmarkQuery(name, kind, select, where, minutes, true, tags, tail);
    }

    public BenchmarkQuery by(String columns) {
        return new BenchmarkQuery(name, kind, select, where, minutes, zoned, columns, tail);
    }

    public BenchmarkQuery then(String orderAndLimit) {
        return new BenchmarkQuery(name, kind, select, where, minutes, zoned, tags, orderAndLimit);
    }

    /** The condition that {@code timestamp} lies in a span of seconds after the start of the data. */
    public static String between(long fromSecond, long toSecond) {
        return "timestamp >= '" + Dataset.time(Dataset.START + fromSecond * Dataset.SECOND) + "' and timestamp < '"
                + Dataset.time(Dataset.START + toSecond * Dataset.SECOND) + "'";
    }

    /**
     * The statement.
     *
     * @param bucketOutput selected first, if not empty
     * @param bucketKey grouped by first, if not empty
     */
    public String sql(String table, String bucketOutput, String bucketKey) {
        String keys = list(minutes == 0 ? "" : bucketKey, tags);
        return "select " + list(minutes == 0 ? "" : bucketOutput, tags, select) + " from " + table
                + (where.isEmpty() ? "" : " where " + where)
                + (keys.isEmpty() ? "" : " group by " + keys)
                + (tail.isEmpty() ? "" : " " + tail);
    }

    /** For an engine whose buckets are an ordinary expression. */
    public String sql(String table, String bucket) {
        return sql(table, zoned ? "" : bucket + " as t", bucket);
    }

    /** The origin of the buckets, as an SQL literal. */
    public String origin() {
        return "timestamp '" + (zoned ? ZONE_ORIGIN : "1970-01-01") + "'";
    }

    private static String list(String... items) {
        return Arrays.stream(items).filter(item -> !item.isEmpty()).collect(Collectors.joining(", "));
    }
}
