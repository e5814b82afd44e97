package tarn.store.columnar;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tarn.api.data.Block;
import tarn.api.data.ChangeStamp;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Rows;
import tarn.api.data.Schema;
import tarn.api.data.SchemaEditor;
import tarn.api.data.Vector;
import tarn.api.query.Aggregate;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.Op;
import tarn.api.query.Sort;
import tarn.api.store.ColumnRewrite;
import tarn.api.store.RowEdit;
import tarn.api.store.RowSet;
import tarn.api.store.Write;
import tarn.columns.expression.ExpressionEvaluator;
import tarn.columns.filter.RowFilter;
import tarn.columns.fragment.FragmentRunner;
import tarn.columns.sort.BlockSorter;
import tarn.columns.testing.NaiveModel;
import tarn.columns.testing.RandomFragments;
import tarn.columns.testing.RandomTables;
import tarn.columns.time.Timestamps;
import tarn.columns.vector.BlockOps;
import tarn.columns.vector.VectorBuilder;
import tarn.columns.vector.VectorOps;

/** Whatever has happened to a table, the store answers like a naive run over the rows that it was given. */
class RandomHistoryTest {
    private static final Expr TIME = Expr.column(RandomTables.TIME);
    private static final long START = 1_792_800_000L * Timestamps.SECOND;

    /** A table this wide has chunks of about 7,000 rows, so a short test sees many of them. */
    private static final Schema SCHEMA = RandomTables.SCHEMA.merge(new Schema(Stream.concat(
                    Stream.of(
                            new Column("site", ColumnType.TEXT),
                            new Column("line", ColumnType.INT),
                            new Column("meter", ColumnType.TEXT),
                            Column.TSD_NAME,
                            Column.ROW_ID),
                    IntStream.range(0, 140).mapToObj(i -> new Column("unused" + i, ColumnType.INT)))
            .toList()));

    @RegisterExtension
    final ColumnarStoreFixture subject = new ColumnarStoreFixture(false);

    private final Random random = new Random(0);
    private final RandomFragments fragments = new RandomFragments(random);
    private final List<Block> rows = new ArrayList<>();
    private long clock = START;
    private long lastRowId;
    private long summarised;
    private long rolledUp;

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2})
    void answersAgreeThroughWritesCompactionChangesAndRestarts(int seed) {
        random.setSeed(seed);
        for (int round = 0; round < 4; round++) {
            for (int i = 0; i < 6; i++) {
                write(random.nextInt(3) == 0 ? random.nextInt(1, 20) : random.nextInt(1, 7_000), seed % 3);
            }
            checkQueries(8);
            subject.compact();
            rolledUp += subject.rollups("t").size();
            if (round > 1) {
                delete(random.nextBoolean() ? timeBound() : Expr.test(Op.AND, timeBound(), simpleCondition()));
            }
            if (round > 0 && round != 2) {
                edit(
                        Expr.test(Op.AND, timeBound(), simpleCondition()),
                        Expr.test(Op.AND, timeBound(), simpleCondition()));
            }
            if (round == 2) {
                alter(seed == 0 ? "timestamp" : "seen");
            }
            if (random.nextBoolean()) {
                subject.restart();
            }
            checkQueries(22);
        }
        assertTrue(summarised > 0);
        assertTrue(rolledUp > 0);
    }

    /** Disorder 0 is none, 1 a few late, future and missing times, and 2 whole blocks from any time. */
    private void write(int count, int disorder) {
        Block generated = BlockOps.concat(RandomTables.blocks(random, 1, count));
        VectorBuilder times = new VectorBuilder(ColumnType.TIMESTAMP);
        long back = disorder == 2 && random.nextBoolean() ? random.nextLong(clock - START + 1) : 0;
        for (int row = 0; row < generated.rows(); row++) {
            clock += random.nextInt(3) * Timestamps.SECOND / 2;
            boolean stray = disorder == 1 && random.nextInt(60) == 0;
            long time = clock - back - (stray ? random.nextLong(-Timestamps.HOUR, 5 * Timestamps.HOUR) : 0);
            times.add(stray && random.nextInt(40) == 0 ? null : (Object) time);
        }
        List<String> names = new ArrayList<>(generated.names());
        List<Vector> vectors = new ArrayList<>(generated.vectors());
        vectors.set(0, times.build());
        if (random.nextInt(6) == 0 && names.contains("price")) {
            int price = names.indexOf("price");
            vectors.set(price, VectorOps.convert(vectors.get(price), generated.rows(), ColumnType.INT));
        }
        names.addAll(List.of("site", "line", "meter"));
        vectors.add(ExpressionEvaluator.evaluate(
                new Expr.Call(Op.LOWER, ColumnType.TEXT, List.of(column("tag"))), generated));
        vectors.add(VectorOps.constant(ColumnType.INT, rows.size() / 8L, generated.rows()));
        VectorBuilder meters = new VectorBuilder(ColumnType.TEXT);
        random.ints(generated.rows(), 0, 300).forEach(meter -> meters.add(meter == 0 ? null : "m" + meter));
        vectors.add(meters.build());
        names.addAll(List.of("tsd_name", "row_id"));
        vectors.add(VectorOps.constant(ColumnType.TEXT, "1", generated.rows()));
        long[] rowIds =
                LongStream.generate(() -> ++lastRowId).limit(generated.rows()).toArray();
        vectors.add(new Vector.Longs(ColumnType.INT, rowIds, null));
        Block block = new Block(generated.rows(), names, vectors);
        rows.add(block);
        subject.write("t", SCHEMA, Rows.of(List.of(block)));
    }

    private void delete(Expr condition) {
        long matching = rows.stream()
                .mapToLong(block -> new RowFilter(condition).select(block).count())
                .sum();
        RowFilter spared =
                new RowFilter(Expr.test(Op.OR, Expr.test(Op.NOT, condition), Expr.test(Op.IS_NULL, condition)));
        rows.replaceAll(spared::apply);
        assertEquals(matching, subject.store().delete(subject.database(), "t", condition, List.of()));
    }

    /** Deletes some rows by their ids, and gives others one new value. */
    private void edit(Expr toDelete, Expr toUpdate) {
        Column changed = SCHEMA.find(pick("timestamp", "price", "tag")).orElseThrow();
        Object value = RandomTables.value(random, changed);
        List<Block> values = new ArrayList<>();
        RowEdit edit = new RowEdit(new RowSet(), new RowSet(), Rows.of(values));
        Expr newValue = new Expr.Call(
                Op.CASE,
                changed.type(),
                List.of(toUpdate, new Expr.Literal(changed.type(), value), Expr.column(changed)));
        rows.replaceAll(block -> {
            Block updated = with(block, changed.name(), ExpressionEvaluator.evaluate(newValue, block));
            Block ids = new RowFilter(toUpdate).apply(block);
            if (ids.rows() > 0) {
                edit.updated().addRowsOf(ids);
                values.add(with(
                        BlockOps.conform(ids, new Schema(RowSet.ID_COLUMNS)),
                        changed.name(),
                        VectorOps.constant(changed.type(), value, ids.rows())));
            }
            edit.deleted()
                    .addRowsOf(BlockOps.conform(new RowFilter(toDelete).apply(block), new Schema(RowSet.ID_COLUMNS)));
            return BlockOps.take(updated, edit.deleted().positionsOutside(block));
        });
        Collections.shuffle(values, random);
        Write write = new Write("t", SCHEMA, Rows.of(List.of()), List.of(), null);
        subject.store().write(subject.database(), List.of(write.withEdit(edit)));
    }

    /** Swaps the names of two tags, and sets the time column. */
    private void alter(String timeColumn) {
        Map<String, String> kept = new HashMap<>();
        SCHEMA.columns().forEach(column -> kept.put(column.name(), column.name()));
        kept.putAll(Map.of("site", "meter", "meter", "site"));
        Schema altered = SchemaEditor.setTimeColumn(SCHEMA, timeColumn, new ChangeStamp(1, 1), false);
        ColumnRewrite rewrite = new ColumnRewrite(altered, kept, List.of(), block -> block);
        rows.replaceAll(rewrite::apply);
        subject.store().alter(subject.database(), "t", rewrite, List.of());
    }

    private static Block with(Block block, String name, Vector vector) {
        List<String> names = new ArrayList<>(List.of(name));
        List<Vector> vectors = new ArrayList<>(List.of(vector));
        for (int i = 0; i < block.names().size(); i++) {
            if (!block.names().get(i).equals(name)) {
                names.add(block.names().get(i));
                vectors.add(block.vectors().get(i));
            }
        }
        return new Block(block.rows(), names, vectors);
    }

    private void checkQueries(int count) {
        for (int i = 0; i < count; i++) {
            Fragment fragment = random.nextInt(4) == 0 ? fragments.fragment("t") : everydayFragment();
            List<Block> expected = new ArrayList<>();
            try (FragmentRunner runner = new FragmentRunner(fragment, expected::add)) {
                rows.forEach(runner::accept);
                runner.finish();
            }
            assertAgree(fragment, comparable(fragment, expected), comparable(fragment, subject.scan(fragment)));
            summarised += subject.report(fragment).chunksSummarised();
        }
    }

    /** The kinds of query that summaries, skipping and early stops are made for. */
    private Fragment everydayFragment() {
        List<Expr> keys = Stream.generate(
                        () -> pick(bucket(), bucket(), column("tag"), column("site"), column("line"), column("meter")))
                .limit(random.nextInt(3))
                .toList();
        Fragment.Shape shape = new Fragment.Group(
                keys,
                Stream.generate(this::aggregate).limit(random.nextInt(1, 3)).toList());
        if (random.nextInt(4) == 0) {
            List<Sort> order =
                    List.of(new Sort(0, random.nextBoolean(), random.nextBoolean()), new Sort(1, false, true));
            List<Expr> outputs = List.of(pick(TIME, TIME, column("price"), column("large")), column("note"));
            shape = new Fragment.Select(outputs, order, pick(1L, 10L, 9_000L, Fragment.Select.ALL));
        }
        Fragment fragment = new Fragment("t", null, shape);
        for (int i = random.nextInt(3); i > 0; i--) {
            fragment = fragment.and(random.nextBoolean() ? timeBound() : simpleCondition());
        }
        return fragment;
    }

    private Aggregate aggregate() {
        Aggregate.Kind kind =
                pick(EnumSet.complementOf(EnumSet.of(Aggregate.Kind.FUNCTION)).toArray(Aggregate.Kind[]::new));
        Expr number = column(pick("price", "noise", "small", "line", "unused1"));
        return switch (kind) {
            case COUNT -> new Aggregate(kind, pick(new Expr.Literal(ColumnType.INT, 1L), number, column("tag")), null);
            case COUNT_DISTINCT -> new Aggregate(kind, column(pick("tag", "site", "line", "meter")), null);
            case MIN, MAX -> new Aggregate(kind, pick(number, TIME, column("note"), column("on")), null);
            case FIRST, LAST -> new Aggregate(kind, number, TIME);
            default -> new Aggregate(kind, number, null);
        };
    }

    private Expr bucket() {
        ZoneId zone = ZoneId.of(pick("UTC", "Europe/Berlin", "Asia/Kathmandu"));
        return new Expr.Bucket(
                TIME, pick(ChronoUnit.MINUTES, ChronoUnit.HOURS, ChronoUnit.DAYS), pick(1L, 7L, 15L), zone);
    }

    private Expr timeBound() {
        Expr bound = new Expr.Literal(ColumnType.TIMESTAMP, random.nextLong(START, clock + 1));
        return Expr.test(pick(Op.LESS, Op.GREATER_OR_EQUAL), TIME, bound);
    }

    private Expr simpleCondition() {
        Expr text = new Expr.Literal(ColumnType.TEXT, pick("a", "b", "m7", "none", "😀"));
        Expr number = new Expr.Literal(ColumnType.INT, (long) random.nextInt(-4, 7));
        Op op = pick(Op.EQUAL, Op.NOT_EQUAL, Op.LESS, Op.GREATER_OR_EQUAL);
        Expr test = pick(
                Expr.test(op, column(pick("tag", "site", "meter")), text),
                Expr.test(op, column(pick("line", "small", "price", "unused1")), number),
                Expr.test(Op.IN, column("line"), number, new Expr.Literal(ColumnType.INT, pick(1L, null))),
                Expr.test(Op.IS_NULL, column(pick("tag", "small", "unused1"))),
                column("on"));
        return random.nextInt(4) == 0 ? Expr.test(Op.NOT, test) : test;
    }

    /** Final values, sorted unless the fragment has an order of its own. */
    private static List<List<@Nullable Object>> comparable(Fragment fragment, List<Block> result) {
        if (fragment.shape() instanceof Fragment.Select select
                && !select.order().isEmpty()) {
            return NaiveModel.rows(result);
        }
        List<Block> blocks =
                fragment.shape() instanceof Fragment.Group group ? NaiveModel.merged(group, result) : result;
        int columns = blocks.isEmpty() ? 1 : blocks.get(0).vectors().size();
        List<Sort> order = IntStream.range(0, columns)
                .mapToObj(i -> new Sort(i, false, true))
                .toList();
        List<Block> sorted = new ArrayList<>();
        try (BlockSorter sorter = new BlockSorter(order, Fragment.Select.ALL)) {
            blocks.forEach(sorter::add);
            sorter.finish(sorted::add);
        }
        return NaiveModel.rows(sorted);
    }

    private static void assertAgree(
            Fragment fragment, List<List<@Nullable Object>> expected, List<List<@Nullable Object>> actual) {
        assertEquals(expected.size(), actual.size(), fragment::toString);
        boolean deviation = fragment.toString().contains("STDDEV");
        for (int row = 0; row < expected.size(); row++) {
            for (int i = 0; i < expected.get(row).size(); i++) {
                Object wanted = expected.get(row).get(i);
                Object got = actual.get(row).get(i);
                if (deviation && wanted instanceof Double a && got instanceof Double b) {
                    assertEquals(a, b, 1e-9 * (1 + Math.abs(a)), fragment::toString);
                } else if (!Objects.equals(wanted, got)) {
                    assertEquals(expected.get(row), actual.get(row), fragment::toString);
                }
            }
        }
    }

    private static Expr column(String name) {
        return Expr.column(SCHEMA.find(name).orElseThrow());
    }

    @SafeVarargs
    private <T extends @Nullable Object> T pick(T... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
