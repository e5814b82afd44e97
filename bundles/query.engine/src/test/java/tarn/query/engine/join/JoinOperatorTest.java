package tarn.query.engine.join;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tarn.query.engine.join.JoinFixture.column;

import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import tarn.api.data.Block;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.plan.AggregateNode;
import tarn.api.plan.JoinNode;
import tarn.api.plan.JoinNode.JoinKey;
import tarn.api.plan.JoinNode.JoinKind;
import tarn.api.plan.PlanNode;
import tarn.api.plan.ScanNode;
import tarn.api.query.Aggregate;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.Op;
import tarn.columns.expression.Expressions;
import tarn.columns.vector.BlockOps;
import tarn.query.engine.join.filter.RuntimeFilter;
import tarn.query.engine.join.filter.RuntimeFilters;
import tarn.query.engine.join.side.RowSource;

class JoinOperatorTest {
    private static final int SEEDS = Integer.getInteger("seeds", 60);

    private final JoinFixture fixture = new JoinFixture(1);

    @ParameterizedTest
    @EnumSource(JoinKind.class)
    void everyKindReturnsWhatANestedLoopDoesWithAndWithoutSpilling(JoinKind kind) {
        for (int seed = 0; seed < (kind == JoinKind.MARK ? 4 * SEEDS : SEEDS); seed++) {
            JoinFixture tables = new JoinFixture(seed * 7_919L + kind.name().hashCode());
            int distinct = tables.pick(3, 8, 40);
            ScanNode left = tables.table("l", tables.pick(0, 1, 12, 30, 30), distinct);
            ScanNode right = tables.table("r", tables.pick(0, 1, 4, 30, 30), distinct);
            tables.checkJoin(tables.randomJoin(kind, left, right, false), right, Expressions.TRUE, seed % 3 == 0);
        }
    }

    @Test
    void filtersLearntByOneJoinDoNotChangeTheJoinsBelowIt() {
        for (int seed = 0; seed < SEEDS; seed++) {
            JoinFixture tables = new JoinFixture(seed * 7_919L);
            ScanNode first = tables.table("a", 10, 5);
            ScanNode second = tables.table("b", 6, 5);
            JoinKind kind = tables.pick(JoinKind.INNER, JoinKind.LEFT, JoinKind.RIGHT, JoinKind.FULL);
            JoinNode lower = tables.randomJoin(kind, first, second, false);
            ScanNode small = tables.table("c", 2, 5);
            List<JoinKey> keys = tables.randomKeys(tables.pick(first, second), small);
            tables.checkJoin(
                    new JoinNode(JoinKind.INNER, lower, small, keys, null, null, false),
                    small,
                    Expressions.TRUE,
                    false);
        }
    }

    @Test
    void manyDistinctTextsAndPartitionsThatAreSplitAgainGiveTheSameRows() {
        ScanNode left = fixture.table("l", 2_000, 9_000);
        ScanNode right = fixture.table("r", 6_000, 9_000);
        JoinNode join = equiJoin(JoinKind.FULL, left, right, "text");
        assertEquals(JoinFixture.sorted(fixture.rows(join, false)), JoinFixture.sorted(fixture.rows(join, true)));
        assertTrue(fixture.context.figures.get("spilled bytes") > 0);
    }

    @Test
    void aLargeRightSideIsProbedOnAllCoresWithTheSameResult() {
        ScanNode left = fixture.table("l", 30_000, 200_000);
        JoinNode join = equiJoin(JoinKind.LEFT, left, fixture.table("r", ParallelProbe.MIN_BUILD_ROWS, 200_000), "far");
        assertEquals(countAndSum(join, true), countAndSum(join, false));
    }

    @ParameterizedTest
    @EnumSource(JoinKind.class)
    void oneKeyThatDoesNotFitIsJoinedInSeveralPasses(JoinKind kind) {
        ScanNode left = fixture.table("l", 5, 1);
        ScanNode right = fixture.table("r", 12_000, 1);
        Expr fewPairs = Expr.test(
                Op.EQUAL,
                new Expr.Call(Op.ADD, ColumnType.INT, List.of(column(left, "id"), column(right, "id"))),
                new Expr.Literal(ColumnType.INT, 2L));
        JoinNode.Mark mark = new JoinNode.Mark(Expressions.TRUE, new Expr.Ref("#mark", ColumnType.BOOL));
        List<JoinKey> keys = List.of(new JoinKey(column(left, "int"), column(right, "int"), false));
        JoinNode join = new JoinNode(kind, left, right, keys, fewPairs, kind == JoinKind.MARK ? mark : null, false);
        assertEquals(countAndSum(join, false), countAndSum(join, true));
        assertTrue(fixture.context.figures.get("passes") > 1);
    }

    @ParameterizedTest
    @EnumSource(names = {"FULL", "ANTI"})
    void rangesThatDoNotFitAreJoinedWithTheLeftRowsNearThem(JoinKind kind) {
        ScanNode left = fixture.table("l", 40_000, 1);
        ScanNode right = fixture.table("r", 36_000, 1);
        Expr sameId = Expr.test(
                Op.AND,
                Expr.test(Op.GREATER_OR_EQUAL, column(left, "id"), column(right, "id")),
                Expr.test(Op.LESS_OR_EQUAL, column(left, "id"), column(right, "id")));
        assertEquals(
                countAndSum(equiJoin(kind, left, right, "id"), false),
                countAndSum(new JoinNode(kind, left, right, List.of(), sameId, null, false), true));
    }

    @ParameterizedTest
    @EnumSource(JoinKind.class)
    void tablesThatAreMergedByTimeReturnWhatANestedLoopDoes(JoinKind kind) {
        for (int seed = 0; seed < SEEDS / 3; seed++) {
            JoinFixture tables = new JoinFixture(seed * 7_919L + kind.name().hashCode());
            ScanNode left = tables.table("l", tables.pick(0, 1, 12, 60, 60), tables.pick(5, 40));
            ScanNode right = tables.table("r", tables.pick(0, 1, 12, 60, 60), tables.pick(5, 40));
            JoinNode join = joinByTime(tables, kind, left, right, tables.randomCondition(left, right));
            tables.context.maxScanBlockRows = tables.pick(1, 3, 10);
            tables.checkJoin(join, right, Expressions.TRUE, true);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"INNER", "FULL", "ANTI"})
    void tablesThatDoNotFitAreMergedByTimeWithoutSpilling(JoinKind kind) {
        JoinNode join =
                equiJoin(kind, fixture.table("l", 20_000, 900_000), fixture.table("r", 30_000, 900_000), "start");

        assertEquals(countAndSum(join, false), countAndSum(join, true));
        assertTrue(fixture.context.figures.get("windows") > 1);
        // Only the totals spill.
        assertTrue(fixture.context.figures.get("spilled bytes") < 10_000);
    }

    @ParameterizedTest
    @EnumSource(names = {"FULL", "SEMI"})
    void aMergeWhoseRowsShareTooFewTimesGoesOnAsAHashJoin(JoinKind kind) {
        ScanNode left = fixture.table("l", 6, 3);
        JoinNode join = equiJoin(kind, left, fixture.table("r", 70_000, 3), "start");

        assertEquals(countAndSum(join, false), countAndSum(join, true));
        assertTrue(fixture.context.figures.get("windows") > 1);
        assertTrue(fixture.context.figures.get("spilled bytes") > 0);
    }

    /** By equal times, by equal buckets or by a range, with the right side's times moved a little. */
    private static JoinNode joinByTime(
            JoinFixture tables, JoinKind kind, ScanNode left, ScanNode right, @Nullable Expr condition) {
        UnaryOperator<Expr> moved = time -> tables.random.nextBoolean()
                ? time
                : new Expr.Call(
                        Op.ADD,
                        ColumnType.TIMESTAMP,
                        List.of(time, new Expr.Literal(ColumnType.INT, tables.random.nextLong(-4, 5))));
        Expr time = moved.apply(column(left, "start"));
        Expr other = column(right, "stop");
        List<Expr> conditions = new ArrayList<>(
                switch (tables.random.nextInt(5)) {
                    case 0 -> List.of(Expr.test(Op.EQUAL, bucket(time), bucket(other)));
                    case 1, 2 -> List.of(Expr.test(Op.EQUAL, time, moved.apply(other)));
                    default ->
                        List.of(
                                Expr.test(tables.pick(Op.GREATER, Op.GREATER_OR_EQUAL), time, moved.apply(other)),
                                Expr.test(tables.pick(Op.LESS, Op.LESS_OR_EQUAL), time, moved.apply(other)));
                });
        conditions.addAll(Expressions.conjuncts(tables.random.nextBoolean() ? condition : null));
        JoinNode.Mark mark = new JoinNode.Mark(Expressions.TRUE, new Expr.Ref("#mark", ColumnType.BOOL));
        return new JoinNode(
                kind, left, right, List.of(), Expressions.and(conditions), kind == JoinKind.MARK ? mark : null, false);
    }

    private static Expr bucket(Expr time) {
        return new Expr.Bucket(time, ChronoUnit.MILLIS, 1, ZoneOffset.UTC);
    }

    @Test
    void existsWithAnInequalityAsksTheSitesOnlyForExtremes() {
        for (int seed = 0; seed < SEEDS; seed++) {
            JoinFixture tables = new JoinFixture(seed * 7_919L);
            ScanNode left = tables.table("l", 20, 8);
            ScanNode right = tables.table("r", tables.pick(0, 4, 30), 8);
            String value = tables.pick("float", "far", "start");
            Op op = tables.pick(Op.LESS, Op.LESS_OR_EQUAL, Op.GREATER, Op.GREATER_OR_EQUAL);
            List<JoinKey> keys = List.of(new JoinKey(column(left, "text"), column(right, "text"), seed % 2 == 0));
            Expr condition = Expr.test(op, column(left, value), column(right, value));
            JoinNode join =
                    new JoinNode(tables.pick(JoinKind.SEMI, JoinKind.ANTI), left, right, keys, condition, null, false);

            ScanNode reduced =
                    (ScanNode) new SubqueryReducer(join).reduceRight().inputs().get(0);

            assertInstanceOf(Fragment.Group.class, reduced.fragment().shape());
            tables.checkJoin(join, right, Expressions.TRUE, false);
        }
    }

    @Test
    void aRowWithManyMatchesIsReturnedInBoundedBlocks() {
        JoinNode join = new JoinNode(
                JoinKind.INNER, fixture.table("l", 2, 1), fixture.table("r", 20_000, 1), List.of(), null, null, false);
        IntSummaryStatistics sizes = new IntSummaryStatistics();
        fixture.context.run(join, block -> {
            sizes.accept(block.rows());
            return true;
        });
        assertEquals(40_000, sizes.getSum());
        assertEquals(BlockOps.MAX_ROWS, sizes.getMax());
    }

    @Test
    void leftRowsThatEachMatchOnceAreNotCopied() {
        ScanNode left = fixture.table("l", 1, 5);
        Block joined = fixture.blockOf(equiJoin(JoinKind.LEFT, left, fixture.table("r", 50, 5), "id"));
        assertSame(fixture.blockOf(left).vectors().get(3), joined.vectors().get(3));
    }

    @Test
    void aSmallRightSideNarrowsTheScanOfTheLeft() {
        ScanNode left = fixture.table("l", 10, 5);
        Expr.Ref text = column(left, "text");
        Vector tags =
                new Vector.Texts(ColumnType.TEXT, new int[] {0, 2, 0}, new String[] {"pump", "unused", "fan"}, null);
        Block right = new Block(3, List.of("x"), List.of(tags));
        PlanNode grouped = new AggregateNode(left, List.of(text), List.of(), List.of(), List.of(text));
        PlanNode narrowed = RuntimeFilter.applyAll(
                RuntimeFilters.forKey(text, new Expr.Ref("x", ColumnType.TEXT), false, right), grouped);
        assertEquals(
                Expr.test(
                        Op.IN,
                        new Expr.Ref("text", ColumnType.TEXT),
                        new Expr.Literal(ColumnType.TEXT, "pump"),
                        new Expr.Literal(ColumnType.TEXT, "fan")),
                ((ScanNode) narrowed.inputs().get(0)).fragment().filter());
    }

    @Test
    void aCancelledJoinStopsAlthoughItReturnsNoRows() {
        ScanNode left = fixture.table("l", 100, 5);
        ScanNode right = fixture.table("r", 100, 5);
        JoinNode join =
                new JoinNode(JoinKind.INNER, left, right, List.of(), Expr.test(Op.NOT, Expressions.TRUE), null, false);
        ProbeSide cancelling = ProbeSide.of(sink -> {
            Block rows = fixture.blockOf(left);
            fixture.context.cancellation().cancel(new TarnException(ErrorCode.CANCELLED, "Stopped."));
            return sink.accept(rows);
        });
        assertThrows(
                TarnException.class,
                () -> JoinOperator.join(
                        join, cancelling, RowSource.of(right, fixture.context), fixture.context, block -> true));
    }

    private List<List<@Nullable Object>> countAndSum(JoinNode join, boolean spill) {
        List<Aggregate> totals = join.columns().stream()
                .filter(column -> column.name().endsWith(".id") || column.type() == ColumnType.BOOL)
                .flatMap(column -> Stream.of(
                        new Aggregate(Aggregate.Kind.COUNT, column, null),
                        new Aggregate(Aggregate.Kind.SUM, column, null)))
                .toList();
        List<Expr.Ref> columns = IntStream.range(0, totals.size())
                .mapToObj(i -> new Expr.Ref("#" + i, ColumnType.INT))
                .toList();
        return fixture.rows(new AggregateNode(join, List.of(), totals, List.of(), columns), spill);
    }

    private static JoinNode equiJoin(JoinKind kind, PlanNode left, PlanNode right, String key) {
        return new JoinNode(
                kind,
                left,
                right,
                List.of(new JoinKey(column(left, key), column(right, key), false)),
                null,
                null,
                false);
    }
}
