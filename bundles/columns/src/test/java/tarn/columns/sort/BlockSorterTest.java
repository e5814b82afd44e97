package tarn.columns.sort;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tarn.api.data.Block;
import tarn.api.data.ColumnType;
import tarn.api.query.Fragment;
import tarn.api.query.Sort;
import tarn.columns.memory.MemoryBudget;
import tarn.columns.spill.SpillSpace;
import tarn.columns.testing.NaiveModel;
import tarn.columns.vector.BlockOps;
import tarn.columns.vector.TextOrder;
import tarn.columns.vector.VectorBuilder;
import tarn.kit.concurrent.ParallelRunner;

class BlockSorterTest {
    private static final List<String> TEXTS = List.of(
            "",
            "7",
            "007",
            "7.0",
            "-1",
            "1e3",
            "9007199254740993",
            "9007199254740992",
            "a",
            "a\0",
            "ab",
            "abc",
            "abcd",
            "é",
            "\uFFFD",
            "\uD83D\uDE00",
            "x".repeat(200),
            "x".repeat(200) + "a",
            "x".repeat(199) + "y");
    private static final List<ColumnType> TYPES =
            List.of(ColumnType.TEXT, ColumnType.INT, ColumnType.FLOAT, ColumnType.TIMESTAMP, ColumnType.INT);

    private final long budget = MemoryBudget.limit();
    private final ParallelRunner parallel = new ParallelRunner("sort-test");

    @AfterEach
    void everythingIsReleased() {
        MemoryBudget.setLimit(budget);
        parallel.close();
        assertEquals(0, MemoryBudget.used());
        assertEquals(0, SpillSpace.usedBytes());
    }

    /** The time column is nearly sorted. The last column numbers the rows, to show whether ties kept their order. */
    private static List<Block> randomBlocks(Random random, int count, int maxRows) {
        int distinct = 1 << random.nextInt(20);
        int nullOneIn = random.nextBoolean() ? 7 : Integer.MAX_VALUE;
        List<Block> blocks = new ArrayList<>();
        long number = 0;
        for (int i = 0; i < count; i++) {
            List<VectorBuilder> columns = TYPES.stream().map(VectorBuilder::new).toList();
            int rows = random.nextInt(maxRows);
            for (int row = 0; row < rows; row++, number++) {
                List<Object> values = List.of(
                        random.nextBoolean() ? TEXTS.get(random.nextInt(TEXTS.size())) : "t" + random.nextInt(distinct),
                        random.nextInt(distinct) * 0x9E3779B97F4A7C15L,
                        random.nextInt(distinct) * (random.nextBoolean() ? 0.25 : -0.25),
                        number / 3 - (random.nextInt(500) == 0 ? random.nextInt(999) : 0));
                for (int column = 0; column < values.size(); column++) {
                    columns.get(column).add(random.nextInt(nullOneIn) == 0 ? null : values.get(column));
                }
                columns.get(4).add(number);
            }
            blocks.add(
                    BlockOps.of(rows, columns.stream().map(VectorBuilder::build).toList()));
        }
        return blocks;
    }

    private static List<Sort> randomOrder(Random random) {
        return Stream.generate(() -> new Sort(random.nextInt(4), random.nextBoolean(), random.nextBoolean()))
                .limit(1 + random.nextInt(3))
                .toList();
    }

    private static List<List<Object>> expected(List<Block> blocks, List<Sort> order, long limit) {
        Comparator<Object> values = (a, b) -> a instanceof String text
                ? TextOrder.compare(text, (String) b)
                : a instanceof Double real
                        ? Double.compare(real + 0.0, (Double) b + 0.0)
                        : Long.compare((Long) a, (Long) b);
        Comparator<List<Object>> rows = (a, b) -> 0;
        for (Sort key : order) {
            Comparator<Object> directed = key.descending() ? values.reversed() : values;
            rows = rows.thenComparing(
                    row -> row.get(key.column()),
                    key.nullsFirst() ? Comparator.nullsFirst(directed) : Comparator.nullsLast(directed));
        }
        return NaiveModel.rows(blocks).stream().sorted(rows).limit(limit).toList();
    }

    @ParameterizedTest
    @ValueSource(longs = {0, 1 << 20, 1 << 30})
    void aSortIsStableWhateverTheBudget(long bytes) {
        MemoryBudget.setLimit(bytes);
        long written = SpillSpace.writtenBytes();
        for (int seed = 0; seed < 24; seed++) {
            Random random = new Random(seed);
            List<Block> blocks = randomBlocks(random, 1 + random.nextInt(40), seed % 8 == 0 ? 1_500 : 150);
            List<Sort> order = randomOrder(random);
            long limit = seed % 2 == 0 ? Fragment.Select.ALL : random.nextInt(1 << random.nextInt(12));
            List<Block> sorted = new ArrayList<>();
            try (BlockSorter sorter = new BlockSorter(order, limit, parallel)) {
                blocks.forEach(sorter::add);
                sorter.finish(sorted::add);
            }
            assertEquals(expected(blocks, order, limit), NaiveModel.rows(sorted), "seed " + seed);
        }
        assertEquals(bytes < 1 << 30, SpillSpace.writtenBytes() > written);
    }

    @Test
    void mergedStreamsGiveTiesToTheEarlierOne() {
        for (int seed = 0; seed < 12; seed++) {
            Random random = new Random(seed);
            List<Block> blocks = randomBlocks(random, 1 + random.nextInt(7), seed < 2 ? 12_000 : 600);
            List<Sort> order = randomOrder(random);
            List<Iterator<Block>> streams = new ArrayList<>();
            for (Block block : blocks) {
                Block sorted = new RowSorter(order).sort(block);
                int cut = random.nextInt(sorted.rows() + 1);
                streams.add(List.of(BlockOps.slice(sorted, 0, cut), BlockOps.slice(sorted, cut, sorted.rows()))
                        .iterator());
            }
            List<Block> merged = new ArrayList<>();
            SortedBlockMerger.merge(streams, order, Fragment.Select.ALL, merged::add);
            assertEquals(expected(blocks, order, Fragment.Select.ALL), NaiveModel.rows(merged), "seed " + seed);
        }
    }

    @Test
    void tooManyRunsForOneMergeTakeSeveralPasses() {
        MemoryBudget.setLimit(0);
        List<Block> blocks = randomBlocks(new Random(1), 90, 600);
        List<Sort> order = List.of(new Sort(0, false, true));
        List<Block> sorted = new ArrayList<>();
        try (BlockSorter sorter = new BlockSorter(order, Fragment.Select.ALL)) {
            blocks.forEach(sorter::add);
            long firstPass = sorter.spilledBytes();
            sorter.finish(sorted::add);
            assertTrue(sorter.spilledBytes() > firstPass);
        }
        assertEquals(expected(blocks, order, Fragment.Select.ALL), NaiveModel.rows(sorted));
    }
}
