package tarn.columns.spill;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tarn.api.data.Block;
import tarn.api.data.ColumnType;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.columns.vector.BlockOps;
import tarn.columns.vector.VectorBuilder;

class SpillFileTest {
    @TempDir
    Path directory;

    private static List<List<Object>> rowsOf(Iterable<Block> blocks) {
        List<List<Object>> rows = new ArrayList<>();
        for (Block block : blocks) {
            for (int row = 0; row < block.rows(); row++) {
                int at = row;
                rows.add(block.vectors().stream().map(vector -> vector.get(at)).toList());
            }
        }
        return rows;
    }

    /** Columns: a key with nulls, a rising number, any long, a float, and text that is nearly always new. */
    private static List<Block> randomBlocks(long seed, int count) {
        Random random = new Random(seed);
        List<Block> blocks = new ArrayList<>();
        long sequence = 0;
        for (int i = 0; i < count; i++) {
            List<VectorBuilder> columns = Stream.of(
                            ColumnType.TEXT, ColumnType.TIMESTAMP, ColumnType.INT, ColumnType.FLOAT, ColumnType.TEXT)
                    .map(VectorBuilder::new)
                    .toList();
            int rows = random.nextInt(3_000);
            for (int row = 0; row < rows; row++) {
                columns.get(0).add(random.nextInt(99) == 0 ? null : "pump" + random.nextInt(200));
                columns.get(1).add(sequence++);
                columns.get(2).add(random.nextLong());
                columns.get(3).add(random.nextBoolean() ? null : random.nextGaussian());
                columns.get(4).add((char) random.nextInt(1 << 16) + "é" + random.nextInt());
            }
            Block block =
                    BlockOps.of(rows, columns.stream().map(VectorBuilder::build).toList());
            blocks.add(BlockOps.slice(block, 0, rows / 9));
            blocks.add(BlockOps.slice(block, rows / 9, rows / 2));
            blocks.add(BlockOps.slice(block, rows / 2, rows));
        }
        return blocks;
    }

    @Test
    void filesThatShareTheSpaceReadBackTheirOwnBlocksAndLeaveNothing() {
        SpillSpace space = new SpillSpace(() -> directory, disk -> Long.MAX_VALUE);
        List<Block> blocks = randomBlocks(1, 8);
        try (SpillFile kept = new SpillFile(space)) {
            for (Block block : blocks) {
                try (SpillFile other = new SpillFile(space)) {
                    other.write(blocks.get(2));
                    kept.write(block);
                }
            }
            assertEquals(0, directory.toFile().list().length);
            assertEquals(rowsOf(blocks), rowsOf(kept));
            assertEquals(blocks.get(0).names(), kept.iterator().next().names());
        }
        assertEquals(0, space.bytes());
    }

    @Test
    void anInterruptedQueryDoesNotCloseTheFileOfAnother() {
        List<Block> blocks = randomBlocks(2, 1);
        try (SpillFile file = new SpillFile()) {
            Thread.currentThread().interrupt();
            blocks.forEach(file::write);
            assertTrue(Thread.interrupted());
            assertEquals(rowsOf(blocks), rowsOf(file));
        }
    }

    @Test
    void theLastOfTheDiskIsLeftForNewRows() {
        try (SpillFile file = new SpillFile(new SpillSpace(() -> directory, disk -> 60 << 20))) {
            Block block = randomBlocks(3, 1).get(0);
            assertEquals(
                    ErrorCode.DISK_FULL,
                    assertThrows(TarnException.class, () -> file.write(block)).code());
        }
    }

    @Test
    void partitionsKeepEqualKeysTogetherAndInOrderAndTheNextLevelSplitsThem() {
        List<Block> blocks = randomBlocks(4, 12);
        try (SpillPartitions first = new SpillPartitions(7, 0);
                SpillPartitions second = new SpillPartitions(7, 1)) {
            blocks.forEach(block -> first.add(block, block.vectors().subList(0, 1)));
            List<List<Object>> all = rowsOf(blocks);
            long found = 0;
            for (int partition = 0; partition < first.count(); partition++) {
                List<List<Object>> rows = rowsOf(first.partition(partition));
                Set<Object> keys = new HashSet<>();
                rows.forEach(row -> keys.add(row.get(0)));
                assertEquals(
                        all.stream().filter(row -> keys.contains(row.get(0))).toList(), rows);
                found += first.rows(partition);
            }
            assertEquals(all.size(), found);
            first.partition(0)
                    .forEach(block -> second.add(block, block.vectors().subList(0, 1)));
            assertTrue(IntStream.range(0, 7).allMatch(partition -> second.rows(partition) < first.rows(0) * 3 / 4));
        }
        assertEquals(0, SpillSpace.usedBytes());
    }
}
