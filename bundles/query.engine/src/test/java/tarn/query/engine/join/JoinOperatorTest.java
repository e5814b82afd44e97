package tarn.query.engine.join;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tarn.query.engine.join.JoinFixture.column;

import java.util.IntSummaryStatistics;
import java.util.List;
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
