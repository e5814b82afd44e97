package tarn.store.columnar;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tarn.api.data.Block;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.Sort;
import tarn.columns.memory.MemoryBudget;
import tarn.columns.sort.RowSorter;
import tarn.columns.spill.SpillSpace;
import tarn.columns.testing.NaiveModel;
import tarn.columns.vector.BlockOps;
import tarn.columns.vector.VectorBuilder;

class OrderedScanTest {
    private static final List<String> NAMES = List.of("timestamp", "device", "n");
    private static final List<Expr> COLUMNS = List.of(
            new Expr.Ref("timestamp", ColumnType.TIMESTAMP),
            new Expr.Ref("device", ColumnType.TEXT),
            new Expr.Ref("n", ColumnType.INT));

    @RegisterExtension
    final ColumnarStoreFixture subject = new ColumnarStoreFixture(true);

    private final long budget = MemoryBudget.limit();

    @AfterEach
    void everythingIsReleased() {
        MemoryBudget.setLimit(budget);
        assertEquals(0, SpillSpace.usedBytes());
    }

    /** Twelve chunks in which each time comes seven times. The middle ones have late rows, and one has null times. */
    private List<Block> write(int lateRows) {
        Random random = new Random(lateRows);
        List<Block> blocks = new ArrayList<>();
        for (int chunk = 0, n = 0; chunk < 12; chunk++) {
            VectorBuilder times = new VectorBuilder(ColumnType.TIMESTAMP);
            VectorBuilder devices = new VectorBuilder(ColumnType.TEXT);
            VectorBuilder numbers = new VectorBuilder(ColumnType.INT);
            for (int row = 0; row < 400; row++, n++) {
                int late = chunk > 3 && chunk < 9 && random.nextInt(10) == 0 ? random.nextInt(lateRows + 1) : 0;
                times.add(lateRows > 0 && chunk == 5 && row % 99 == 0 ? null : (n - late) / 7);
                devices.add("pump" + (chunk == 0 ? row % 5 : random.nextInt(5)));
                numbers.add(n);
            }
            blocks.add(new Block(400, NAMES, List.of(times.build(), devices.build(), numbers.build())));
            subject.write("t", blocks.get(chunk));
        }
        return blocks;
    }

    private static Fragment ordered(Sort... order) {
        return new Fragment("t", null, new Fragment.Select(COLUMNS, List.of(order), Fragment.Select.ALL));
    }

    @ParameterizedTest
    @CsvSource({"300, 0", "1500, 0", "1500, 99000000", "9000, 0"})
    void rowsComeInTimeOrderAndTiesInTheOrderOfArrival(int lateRows, long bytes) {
        Block table = BlockOps.concat(write(lateRows));
        MemoryBudget.setLimit(bytes);
        for (int variant = 0; variant < 8; variant++) {
            Sort time = new Sort(0, (variant & 1) != 0, (variant & 2) != 0);
            Sort[] order = variant < 4 ? new Sort[] {time} : new Sort[] {time, new Sort(1, true, true)};
            assertEquals(
                    NaiveModel.rows(List.of(new RowSorter(List.of(order)).sort(table))),
                    NaiveModel.rows(subject.scan(ordered(order))));
        }
    }

    @Test
    void chunksThatBarelyOverlapAreNotSpilledAndShareOneDictionary() {
        write(0);
        MemoryBudget.setLimit(0);
        long written = SpillSpace.writtenBytes();
        Stream<String[]> dictionaries = subject.scan(ordered(new Sort(0, false, true))).stream()
                .map(block -> ((Vector.Texts) block.vectors().get(1)).dictionary());
        assertEquals(1, dictionaries.distinct().count());
        assertEquals(written, SpillSpace.writtenBytes());
    }
}
