package tarn.columns.hash;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import tarn.columns.memory.MemoryBudget;

/**
 * Assigns ids to distinct pairs of ids, counted from 0 in order of arrival. While most pairs occur, as those of buckets and devices do, it finds them in a grid, which rows in time order walk from end to end. Then it hashes them.
 */
final class PairIdTable {
    private static final int MAX_CELLS_PER_PAIR = 4;
    private static final int MAX_CELLS = 1 << 28;

    private final MemoryBudget.Reservation memory;
    private @Nullable LongIdTable hashed;

    /** The id plus one of each pair, at {@code left * gridWidth + right}. */
    private int[] grid = {};

    private int gridWidth;
    private long[] gridPairs = {};
    private int gridSize;

    /** Caches, for each right id, the last left id that it was hashed with (plus one) and the id of that pair. */
    private long[] lastPairs = {};

    private long[] uncachedPairs = {};

    PairIdTable(MemoryBudget.Reservation memory) {
        this.memory = memory;
    }

    int size() {
        return hashed == null ? gridSize : hashed.size();
    }

    /** The pair of an id, as {@link LongIdTable#pair} packs it. */
    long pair(int id) {
        return hashed == null ? gridPairs[id] : hashed.key(id);
    }

    /** Replaces each left id with the id of its pair. The counts say how many ids each side has so far. */
    void assignIds(int[] lefts, int leftCount, int[] rights, int rightCount, int rows) {
        if (hashed == null && !fitGrid(leftCount, rightCount, rows)) {
            hashed = hashGrid();
        }
        if (hashed == null) {
            assignInGrid(lefts, rights, rows);
        } else {
            assignByHash(hashed, lefts, rights, rightCount, rows);
        }
    }

    /** Returns false if the grid would be mostly empty, even if each row were a new pair. */
    private boolean fitGrid(int leftCount, int rightCount, int rows) {
        int width = rightCount <= gridWidth ? gridWidth : Math.max(rightCount, gridWidth + gridWidth / 4);
        long cells = (long) leftCount * width;
        if (width == gridWidth && cells <= grid.length) {
            return true;
        }
        if (cells > Math.min(MAX_CELLS, MAX_CELLS_PER_PAIR * ((long) gridSize + rows))) {
            return false;
        }
        grid = memory.resize(grid, (int) Math.max(grid.length, cells + cells / 2));
        if (width != gridWidth) {
            gridWidth = width;
            Arrays.fill(grid, 0);
            for (int id = 0; id < gridSize; id++) {
                grid[(int) (gridPairs[id] >>> 32) * width + (int) gridPairs[id]] = id + 1;
            }
        }
        return true;
    }

    private void assignInGrid(int[] lefts, int[] rights, int rows) {
        int[] cells = grid;
        int width = gridWidth;
        for (int row = 0; row < rows; row++) {
            int cell = lefts[row] * width + rights[row];
            if (cells[cell] == 0) {
                cells[cell] = addToGrid(lefts[row], rights[row]);
            }
            lefts[row] = cells[cell] - 1;
        }
    }

    private int addToGrid(int left, int right) {
        if (gridSize == gridPairs.length) {
            gridPairs = memory.resize(gridPairs, Math.max(16, gridSize * 2));
        }
        gridPairs[gridSize] = LongIdTable.pair(left, right);
        return ++gridSize;
    }

    private LongIdTable hashGrid() {
        grid = memory.resize(grid, 0);
        uncachedPairs = new long[LongIdTable.BATCH];
        LongIdTable table = new LongIdTable(memory);
        for (int id = 0; id < gridSize; id++) {
            table.idOf(gridPairs[id]);
        }
        gridPairs = memory.resize(gridPairs, 0);
        return table;
    }

    private void assignByHash(LongIdTable table, int[] lefts, int[] rights, int rightCount, int rows) {
        if (lastPairs.length < rightCount) {
            lastPairs = memory.resize(lastPairs, Math.max(rightCount, lastPairs.length * 3 / 2));
        }
        int prefetchedRows = 0;
        for (int row = assignCached(lefts, rights, 0, rows);
                row < rows;
                row = assignCached(lefts, rights, row + 1, rows)) {
            if (row >= prefetchedRows && table.isLarge()) {
                prefetchedRows = Math.min(rows, row + LongIdTable.BATCH);
                prefetchUncached(table, lefts, rights, row, prefetchedRows);
            }
            int id = table.idOf(LongIdTable.pair(lefts[row], rights[row]));
            lastPairs[rights[row]] = LongIdTable.pair(lefts[row] + 1, id);
            lefts[row] = id;
        }
    }

    private void prefetchUncached(LongIdTable table, int[] lefts, int[] rights, int from, int to) {
        int count = 0;
        for (int row = from; row < to; row++) {
            uncachedPairs[count] = LongIdTable.pair(lefts[row], rights[row]);
            count += (int) (lastPairs[rights[row]] >>> 32) == lefts[row] + 1 ? 0 : 1;
        }
        table.prefetch(uncachedPairs, 0, count);
    }

    /** Assigns ids from the cache. Returns the first row that misses it, or {@code to}. */
    private int assignCached(int[] lefts, int[] rights, int from, int to) {
        long[] cached = lastPairs;
        for (int row = from; row < to; row++) {
            long lastPair = cached[rights[row]];
            if ((int) (lastPair >>> 32) != lefts[row] + 1) {
                return row;
            }
            lefts[row] = (int) lastPair;
        }
        return to;
    }
}
