package tarn.store.columnar;

import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import tarn.api.data.Block;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.query.Aggregate;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.Op;
import tarn.columns.time.Timestamps;
import tarn.columns.vector.VectorOps;

/** A hundred devices at ten sites, each read once a second, with the columns that the loader adds. */
final class SampleReadings {
    static final long START = 1_772_359_200L * Timestamps.SECOND;
    static final Expr TIME = new Expr.Ref("timestamp", ColumnType.TIMESTAMP);
    static final Expr ROW_ID = new Expr.Ref("row_id", ColumnType.INT);
    static final Expr DEVICE = new Expr.Ref("device", ColumnType.TEXT);
    static final Expr SITE = new Expr.Ref("site", ColumnType.TEXT);
    static final Expr VALUE = new Expr.Ref("value", ColumnType.FLOAT);
    static final Aggregate COUNT = new Aggregate(Aggregate.Kind.COUNT, new Expr.Literal(ColumnType.INT, 1L), null);

    private static final List<String> NAMES = List.of(
            "row_id",
            "insert_timestamp",
            "tsd_name",
            "tsd_id",
            "timestamp",
            "device",
            "site",
            "value",
            "temperature",
            "status");
    private static final String[] DEVICES = names("device-", 100);
    private static final String[] SITES = names("site-", 10);

    private SampleReadings() {}

    /** Rows from a number, counted from 0, which is also their row id. */
    static Block block(int from, int count) {
        Random random = new Random(from);
        int[] numbers = IntStream.range(from, from + count).toArray();
        long[] times = IntStream.of(numbers)
                .mapToLong(n -> START + n / 100 * Timestamps.SECOND + random.nextInt(1_000))
                .toArray();
        return new Block(
                count,
                NAMES,
                List.of(
                        new Vector.Longs(
                                ColumnType.INT,
                                LongStream.range(from, (long) from + count).toArray(),
                                null),
                        VectorOps.constant(ColumnType.TIMESTAMP, START + from * 100L, count),
                        VectorOps.constant(ColumnType.TEXT, "1", count),
                        VectorOps.constant(ColumnType.INT, from / 10_000L, count),
                        new Vector.Longs(ColumnType.TIMESTAMP, times, null),
                        new Vector.Texts(
                                ColumnType.TEXT,
                                IntStream.of(numbers).map(n -> n % 100).toArray(),
                                DEVICES,
                                null),
                        new Vector.Texts(
                                ColumnType.TEXT,
                                IntStream.of(numbers).map(n -> n % 10).toArray(),
                                SITES,
                                null),
                        new Vector.Doubles(
                                random.ints(count, 0, 10_000)
                                        .mapToDouble(n -> n / 100.0)
                                        .toArray(),
                                null),
                        new Vector.Doubles(random.doubles(count, 10, 40).toArray(), null),
                        new Vector.Longs(
                                ColumnType.INT, random.longs(count, 0, 4).toArray(), null)));
    }

    static Fragment grouped(Expr... keys) {
        return new Fragment(
                "t",
                null,
                new Fragment.Group(List.of(keys), List.of(COUNT, new Aggregate(Aggregate.Kind.AVG, VALUE, null))));
    }

    static Expr seconds(long width) {
        return new Expr.Bucket(TIME, ChronoUnit.SECONDS, width, ZoneOffset.UTC);
    }

    static Expr compare(Expr column, Op op, Object constant) {
        return Expr.test(op, column, new Expr.Literal(column.type(), constant));
    }

    private static String[] names(String prefix, int count) {
        return IntStream.range(0, count).mapToObj(i -> prefix + i).toArray(String[]::new);
    }
}
