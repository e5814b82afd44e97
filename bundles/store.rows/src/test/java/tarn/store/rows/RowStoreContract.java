package tarn.store.rows;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tarn.columns.testing.TestBlocks.column;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import tarn.api.command.Cancellation;
import tarn.api.data.Block;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Rows;
import tarn.api.data.Vector;
import tarn.api.error.TarnException;
import tarn.api.function.Overload;
import tarn.api.function.Signature;
import tarn.api.function.SqlFunction;
import tarn.api.query.Aggregate;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.Op;
import tarn.api.query.Sort;
import tarn.api.store.Partitioning;
import tarn.api.store.Store;
import tarn.api.store.Write;
import tarn.columns.expression.ExpressionEvaluator;
import tarn.columns.testing.ChangeContract;
import tarn.columns.testing.NaiveModel;
import tarn.columns.testing.RandomFragments;
import tarn.columns.testing.RandomTables;
import tarn.columns.testing.TestBlocks;
import tarn.columns.time.Timestamps;
import tarn.columns.vector.BlockOps;
import tarn.columns.vector.VectorOps;
import tarn.kit.testing.FakeSettings;
import tarn.kit.testing.FakeSwitchboard;
import tarn.query.functions.math.BitFunction;
import tarn.query.functions.math.SquareRootFunction;
import tarn.query.functions.math.WholeNumberFunction;

/** What both dialects promise, beyond what every store does. */
abstract class RowStoreContract extends ChangeContract {
    static final Column TIME = RandomTables.TIME;
    static final Aggregate COUNT = new Aggregate(Aggregate.Kind.COUNT, new Expr.Literal(ColumnType.INT, 1L), null);

    private final FakeSwitchboard switchboard = new FakeSwitchboard();
    private final FakeSettings settings = new FakeSettings();
    private RowStore store = new RowStore(switchboard, settings);

    @Override
    protected Store store() {
        return store;
    }

    @Override
    protected void replaceStore() {
        store.deactivate();
        store = new RowStore(switchboard, settings);
    }

    @AfterEach
    void stop() {
        store.close(database());
        store.deactivate();
    }

    @Test
    void whateverIsPushedDownGivesTheEvaluatorsAnswer() {
        Random random = new Random(11);
        List<Block> blocks = RandomTables.blocks(random, 6, 80);
        write(new Write(
                "t", RandomTables.SCHEMA, Rows.of(blocks), List.of(), new Partitioning("seen", ChronoUnit.MONTHS, 6)));
        for (int i = 0; i < Integer.getInteger("tarn.test.fragments", 400); i++) {
            Fragment fragment = new RandomFragments(random).fragment("t");
            NaiveModel.check(fragment, blocks, scan(fragment));
        }
    }

    @Test
    void filtersAndTopNArePushedDown() {
        write(numbers("t", 0, 10));
        Fragment top = new Fragment(
                "t", below(5), new Fragment.Select(List.of(Expr.column(NUMBER)), List.of(new Sort(0, true, false)), 2));

        assertEquals("[[4], [3]]", NaiveModel.rows(scan(top)).toString());
        assertTrue(
                statement(top).matches("SELECT \"n\" FROM .*WHERE \\(\"n\" < .*ORDER BY \"n\" DESC NULLS LAST LIMIT 2"),
                statement(top));
    }

    @Test
    void firstAndLastValuesAreFoundByTheIndexOnTime() {
        Random random = new Random(5);
        List<Block> blocks = RandomTables.blocks(random, 4, 80);
        write(new Write(
                "t",
                RandomTables.SCHEMA,
                Rows.of(blocks),
                List.of(),
                new Partitioning(TIME.name(), ChronoUnit.MONTHS, 6)));
        Expr time = Expr.column(TIME);
        for (Column column : RandomTables.SCHEMA.columns()) {
            Fragment.Group ends = new Fragment.Group(
                    List.of(),
                    List.of(
                            new Aggregate(Aggregate.Kind.FIRST, Expr.column(column), time),
                                    new Aggregate(Aggregate.Kind.LAST, Expr.column(column), time),
                            new Aggregate(Aggregate.Kind.MIN, time, null),
                                    new Aggregate(Aggregate.Kind.MAX, time, null)));
            assertTrue(statement(new Fragment("t", null, ends)).contains("DESC NULLS LAST LIMIT 1"));
            for (int i = 0; i < 6; i++) {
                Fragment fragment = new Fragment(
                        "t",
                        i == 0
                                ? null
                                : new RandomFragments(random).fragment("t").filter(),
                        ends);
                NaiveModel.check(fragment, blocks, scan(fragment));
            }
        }
    }

    @Test
    void awkwardTableAndColumnNamesStayDistinct() {
        String long63 = "温".repeat(21);
        List<String> names =
                List.of("order", "1st", "xmin", "rowid", "count(\"x\")?;--", "A", "a", long63 + "1", long63 + "2");
        List<Vector> vectors = IntStream.range(0, names.size())
                .mapToObj(i -> VectorOps.constant(ColumnType.INT, (long) i, 1))
                .toList();
        Block block = new Block(1, names, vectors);
        List<String> tables =
                List.of("select", "sqlite_master", "pg_class", "text", "receipt", long63 + "1", long63 + "2");
        tables.forEach(table -> write(of(table, block)));
        replaceStore();

        assertEquals(Set.copyOf(tables), store().tables(database()));
        for (String table : tables) {
            assertEquals(Optional.of(block.schema()), store().schema(database(), table));
            List<Expr> all = block.schema().columns().stream().map(Expr::column).toList();
            assertEquals(
                    NaiveModel.rows(List.of(block)),
                    NaiveModel.rows(
                            scan(new Fragment(table, null, new Fragment.Select(all, List.of(), Fragment.Select.ALL)))));
        }
    }

    @Test
    void textIsKeptExactlyAndStaysText() {
        Object[] texts = {
            "",
            "\0",
            "\0a",
            "\1",
            "\1\2",
            "\2",
            "'); DROP TABLE t; --",
            "\\'",
            "a\0b",
            "x".repeat(200_000),
            "{fn now()} $$ ?1",
            "😀"
        };
        Block block = column(ColumnType.TEXT, texts);
        Expr x = new Expr.Ref("x", ColumnType.TEXT);
        write(of("t", block));

        assertEquals(List.of(texts), values("t", new Column("x", ColumnType.TEXT)));
        List<Expr> conditions =
                new ArrayList<>(List.of(Expr.test(Op.LIKE, x, new Expr.Literal(ColumnType.TEXT, "a_b"))));
        Arrays.stream(texts)
                .forEach(text ->
                        conditions.add(Expr.test(Op.LESS_OR_EQUAL, x, new Expr.Literal(ColumnType.TEXT, text))));
        for (Expr condition : conditions) {
            Fragment fragment = new Fragment("t", condition, new Fragment.Group(List.of(), List.of(COUNT)));
            NaiveModel.check(fragment, List.of(block), scan(fragment));
        }
    }

    @Test
    void aColumnWidenedToTextReadsAsOnTheDefaultStore() {
        List<Block> narrow = List.of(
                column(ColumnType.BOOL, true, false),
                column(ColumnType.INT, Long.MIN_VALUE, 7L),
                column(ColumnType.FLOAT, 0.0, 5.0, -0.25, 1e-7, 1e15, 1e20, -1.5e-12, 0.1 + 0.2),
                column(ColumnType.TIMESTAMP, 1_772_359_200_500_000L, -1L),
                column(ColumnType.NUMERIC_TEXT, "007"));
        for (Block block : narrow) {
            String table = block.vectors().get(0).type().name().toLowerCase(Locale.ROOT);
            Block text = column(
                    ColumnType.TEXT,
                    IntStream.range(0, 2_000).mapToObj(Integer::toString).collect(Collectors.joining()));
            write(
                    new Write(
                            table,
                            block.schema(),
                            Rows.of(List.of(block)),
                            List.of(),
                            new Partitioning("x", ChronoUnit.DAYS, 1)),
                    of(table, text));

            Fragment all = new Fragment(
                    table,
                    null,
                    new Fragment.Select(List.of(new Expr.Ref("x", ColumnType.TEXT)), List.of(), Fragment.Select.ALL));
            NaiveModel.check(all, List.of(BlockOps.concat(List.of(block, text))), scan(all));
        }
    }

    @Test
    void numbersAtTheEdgesBehaveAsInTheEvaluator() {
        Expr whole = new Expr.Ref("x", ColumnType.INT);
        Expr real = new Expr.Ref("x", ColumnType.FLOAT);
        write(
                of("huge", column(ColumnType.INT, Long.MAX_VALUE, Long.MAX_VALUE - 2)),
                of("tiny", column(ColumnType.FLOAT, 1e-200)));

        assertEquals(0x1p63, total("huge", Aggregate.Kind.AVG, whole));
        assertEquals(
                0.0,
                total("tiny", Aggregate.Kind.MAX, new Expr.Call(Op.MULTIPLY, ColumnType.FLOAT, List.of(real, real))));
        for (Runnable overflowing : List.<Runnable>of(
                () -> total("huge", Aggregate.Kind.SUM, whole),
                () -> total(
                        "huge", Aggregate.Kind.MAX, new Expr.Call(Op.ADD, ColumnType.INT, List.of(whole, whole))))) {
            assertTrue(assertThrows(TarnException.class, overflowing::run)
                    .getMessage()
                    .contains("Integer overflow"));
        }
    }

    @Test
    void aFunctionIsPushedDownOnlyWithItsOwnSql() {
        Block floats = column(ColumnType.FLOAT, -2.5, -0.5, 0.0, 0.1, 2.0, 7.9, 1e300, -1e19, null);
        Block integers = column(ColumnType.INT, -7L, 0L, 12L, Long.MAX_VALUE, null);
        write(of("floats", floats), of("integers", integers));

        for (SqlFunction function : Stream.of(
                        WholeNumberFunction.all(), BitFunction.all().subList(0, 3), List.of(new SquareRootFunction()))
                .<SqlFunction>flatMap(List::stream)
                .toList()) {
            Signature signature = function.signatures().get(0);
            boolean onBits = signature.result() == ColumnType.INT;
            Block block = onBits ? integers : floats;
            Expr x = new Expr.Ref("x", block.vectors().get(0).type());
            Expr call = new Expr.FunctionCall(
                    new Overload(function, signature),
                    x.type(),
                    onBits ? List.of(x, new Expr.Literal(ColumnType.INT, -6L)) : List.of(x));
            Vector expected = ExpressionEvaluator.evaluate(call, block);
            for (int row = 0; row < block.rows(); row++) {
                Expr value = new Expr.Literal(x.type(), expected.get(row));
                Expr matches = expected.isNull(row) ? Expr.test(Op.IS_NULL, call) : Expr.test(Op.EQUAL, call, value);
                Fragment count = new Fragment(
                        onBits ? "integers" : "floats", matches, new Fragment.Group(List.of(), List.of(COUNT)));
                assertEquals(
                        NaiveModel.rows(TestBlocks.run(count, List.of(block))),
                        NaiveModel.rows(scan(count)),
                        matches.toString());
                assertEquals(
                        !signature.name().equals("bitxor"), statement(count).contains("WHERE"), statement(count));
            }
        }
    }

    @Test
    void aVeryLongConditionIsAnswered() {
        write(numbers("t", 0, 10));
        Expr[] tests = LongStream.range(5, 3_000)
                .mapToObj(n -> Expr.test(Op.EQUAL, Expr.column(NUMBER), new Expr.Literal(ColumnType.FLOAT, (double) n)))
                .toArray(Expr[]::new);

        assertEquals(
                "[[5]]",
                NaiveModel.rows(scan(new Fragment(
                                "t", Expr.test(Op.OR, tests), new Fragment.Group(List.of(), List.of(COUNT)))))
                        .toString());
    }

    final String statement(Fragment fragment) {
        return store().scan(database(), fragment, new Cancellation(), block -> true)
                .statement();
    }

    static Write of(String table, Block block) {
        return new Write(table, block.schema(), Rows.of(List.of(block)), List.of(), null);
    }

    /** A row each ten seconds, from the start of 1970. */
    static Write days(int days, @Nullable Partitioning partitioning) {
        long[] times = LongStream.range(0, days * 8_640L)
                .map(n -> n * 10 * Timestamps.SECOND)
                .toArray();
        Block block =
                new Block(times.length, List.of(TIME.name()), List.of(new Vector.Longs(TIME.type(), times, null)));
        return new Write("t", block.schema(), Rows.of(List.of(block)), List.of(), partitioning);
    }

    static Expr beforeDay(int day) {
        return Expr.test(Op.LESS, Expr.column(TIME), new Expr.Literal(TIME.type(), day * Timestamps.DAY));
    }

    /** The first row of a query, as another tool reads it. */
    static String firstRow(Connection connection, String sql) throws SQLException {
        try (connection;
                Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery(sql)) {
            assertTrue(row.next());
            StringJoiner values = new StringJoiner("|");
            for (int i = 1; i <= row.getMetaData().getColumnCount(); i++) {
                values.add(row.getString(i));
            }
            return values.toString();
        }
    }

    static void execute(Connection connection, String sql) throws SQLException {
        try (connection;
                Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    static Write oneOfEach() {
        List<Vector> vectors = List.of(
                VectorOps.constant(ColumnType.TIMESTAMP, 1_772_359_200_500_000L, 1),
                VectorOps.constant(ColumnType.INT, 7L, 1),
                VectorOps.constant(ColumnType.FLOAT, 2.5, 1),
                VectorOps.constant(ColumnType.BOOL, true, 1),
                VectorOps.constant(ColumnType.TEXT, "café", 1));
        return of("t", new Block(1, List.of("timestamp", "n", "v", "ok", "dev"), vectors));
    }

    private @Nullable Object total(String table, Aggregate.Kind kind, Expr argument) {
        Fragment.Group group = new Fragment.Group(List.of(), List.of(new Aggregate(kind, argument, null)));
        return NaiveModel.merged(group, scan(new Fragment(table, null, group)))
                .get(0)
                .vectors()
                .get(0)
                .get(0);
    }
}
