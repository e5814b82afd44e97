package tarn.columns.fragment;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tarn.columns.testing.TestBlocks.run;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tarn.api.data.Block;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.query.Aggregate;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.Op;
import tarn.api.query.Sort;
import tarn.columns.memory.MemoryBudget;
import tarn.columns.testing.NaiveModel;
import tarn.columns.testing.RandomFragments;
import tarn.columns.testing.RandomTables;
import tarn.columns.vector.BlockOps;
import tarn.columns.vector.VectorBuilder;
import tarn.columns.vector.VectorOps;

class FragmentRunnerTest {
    private static final Expr N = new Expr.Ref("n", ColumnType.INT);
    private static final Expr COUNTING = new Expr.Literal(ColumnType.INT, 1L);

    private final long budget = MemoryBudget.limit();

    @AfterEach
    void allMemoryIsReturnedToTheBudget() {
        MemoryBudget.setLimit(budget);
        assertEquals(0, MemoryBudget.used());
    }

    @Test
    void randomFragmentsAgreeWithTheNaiveModel() {
        for (int seed = 0; seed < Integer.getInteger("tarn.test.seeds", 60); seed++) {
            Random random = new Random(seed);
            List<Block> table = RandomTables.blocks(random, random.nextInt(6), 150);
            for (int i = 0; i < 25; i++) {
                Fragment fragment = new RandomFragments(random).fragment("t");
                NaiveModel.check(fragment, table, run(fragment, table));
            }
        }
    }

    @Test
    void textsSortByCodePointWhereverTheyFirstDiffer() {
        Random random = new Random(1);
        List<String> letters = List.of("\0", "a", "þ", "ÿ", "Ā", "\uffff", "😀");
        VectorBuilder texts = new VectorBuilder(ColumnType.TEXT);
        for (int row = 0; row < 3_000; row++) {
            StringBuilder text = new StringBuilder("a".repeat(random.nextInt(19)));
            random.ints(random.nextInt(4), 0, letters.size()).forEach(letter -> text.append(letters.get(letter)));
            texts.addText(text.toString());
        }
        Block table = new Block(texts.size(), List.of("t"), List.of(texts.build()));
        Fragment.Select inOrder = new Fragment.Select(
                List.of(new Expr.Ref("t", ColumnType.TEXT)), List.of(new Sort(0, false, true)), Fragment.Select.ALL);
        Vector sorted = BlockOps.concat(run(new Fragment("t", null, inOrder), List.of(table)))
                .vectors()
                .get(0);
        for (int row = 1; row < table.rows(); row++) {
            assertTrue(Arrays.compare(
                            VectorOps.text(sorted, row - 1).codePoints().toArray(),
                            VectorOps.text(sorted, row).codePoints().toArray())
                    <= 0);
        }
    }

    @Test
    void groupsFlushedEarlyMergeToTheSameAnswer() {
        MemoryBudget.setLimit(8);
        Random random = new Random(1);
        List<Block> table = RandomTables.blocks(random, 8, 40);
        for (int i = 0; i < 200; i++) {
            Fragment fragment = new Fragment("t", null, new RandomFragments(random).group());
            NaiveModel.check(fragment, table, run(fragment, table));
        }
    }

    @Test
    void groupsAreFlushedBeforeTheLastBlockOnceTheyExceedTheirShareOfTheBudget() {
        MemoryBudget.setLimit(8);
        List<Block> result = new ArrayList<>();
        Fragment fragment = new Fragment("t", null, new Fragment.Group(List.of(N), List.of()));

        try (FragmentRunner runner = new FragmentRunner(fragment, result::add)) {
            runner.accept(numbers(0, 5));

            assertEquals(5, NaiveModel.rows(result).size());
        }
    }

    @Test
    void aLimitWithoutAnOrderStopsTheScan() {
        List<Block> result = new ArrayList<>();
        Fragment fragment = new Fragment("t", null, new Fragment.Select(List.of(N), List.of(), 7));
        try (FragmentRunner runner = new FragmentRunner(fragment, result::add)) {
            assertTrue(runner.accept(numbers(0, 5)));
            assertFalse(runner.accept(numbers(5, 10)));
        }
        assertEquals(LongStream.range(0, 7).mapToObj(List::of).toList(), NaiveModel.rows(result));
    }

    @ParameterizedTest
    @ValueSource(longs = {3, 20_000, Fragment.Select.ALL})
    void sortingIsStableAcrossManyRuns(long limit) {
        Expr scrambled =
                new Expr.Call(Op.REMAINDER, ColumnType.INT, List.of(N, new Expr.Literal(ColumnType.INT, 1_009L)));
        Fragment.Select select = new Fragment.Select(List.of(scrambled, N), List.of(new Sort(0, true, false)), limit);

        List<List<Long>> stable = LongStream.range(0, 150_000)
                .mapToObj(n -> List.of(n % 1_009, n))
                .sorted(Comparator.comparing(row -> -row.get(0)))
                .limit(limit)
                .toList();
        assertEquals(stable, NaiveModel.rows(run(new Fragment("t", null, select), manyNumbers(15))));
    }

    @Test
    void workThatOutgrowsTheBudgetFailsWhileTopRowsStillFit() {
        MemoryBudget.setLimit(4 << 20);
        List<Block> table = manyNumbers(100);
        List<Sort> order = List.of(new Sort(0, true, false));
        Fragment.Group byValue =
                new Fragment.Group(List.of(N), List.of(new Aggregate(Aggregate.Kind.COUNT, COUNTING, null)));
        Fragment.Group distinct =
                new Fragment.Group(List.of(), List.of(new Aggregate(Aggregate.Kind.COUNT_DISTINCT, N, null)));

        assertOverBudget(() -> NaiveModel.merged(byValue, run(new Fragment("t", null, byValue), table)));
        assertOverBudget(() -> NaiveModel.merged(distinct, run(new Fragment("t", null, distinct), table)));
        assertEquals(
                List.of(List.of(999_999L)),
                NaiveModel.rows(run(new Fragment("t", null, new Fragment.Select(List.of(N), order, 1)), table)));
    }

    private static void assertOverBudget(Runnable work) {
        assertEquals(
                ErrorCode.OVER_MEMORY_BUDGET,
                assertThrows(TarnException.class, work::run).code());
    }

    private static List<Block> manyNumbers(int blocks) {
        return IntStream.range(0, blocks)
                .mapToObj(i -> numbers(i * 10_000, (i + 1) * 10_000))
                .toList();
    }

    private static Block numbers(int from, int to) {
        return new Block(
                to - from,
                List.of("n"),
                List.of(new Vector.Longs(
                        ColumnType.INT, LongStream.range(from, to).toArray(), null)));
    }
}
