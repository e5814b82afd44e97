package tarn.store.columnar.table;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import tarn.store.columnar.metadata.TimeGrid;

/**
 * Splits rows into chunks along the coarsest time grid whose cells fit in a chunk, so that most chunks lie inside one
 * bucket of a query. Rows keep their order within a chunk. Late rows get a chunk of their own, because they would widen
 * the time range of any other.
 */
final class TimeGridSplitter {
    /** A cell with less than this fraction of a full chunk is joined with its neighbours. */
    private static final int SMALL_CELL_DIVISOR = 8;

    private final long[] times;
    private final int capacity;

    /** The rows of one new chunk. It is sealed if more rows are unlikely to arrive for its time range. */
    record PlannedChunk(RowNumberList rows, boolean sealed) {}

    /** A growable list of row numbers, without boxing. */
    static final class RowNumberList {
        private int[] numbers = new int[4];
        private int count;

        int count() {
            return count;
        }

        int get(int index) {
            return numbers[index];
        }

        void add(int row) {
            if (count == numbers.length) {
                numbers = Arrays.copyOf(numbers, 2 * count);
            }
            numbers[count++] = row;
        }
    }

    private TimeGridSplitter(long[] times, int capacity) {
        this.times = times;
        this.capacity = capacity;
    }

    /**
     * Splits more than two chunks' worth of rows. The result starts with the sealed chunks, and has at least one.
     *
     * @param times each row's time, in order of arrival
     * @param previousTime a time that the table had reached before these rows
     */
    static List<PlannedChunk> split(long[] times, int capacity, long previousTime) {
        return new TimeGridSplitter(times, capacity).split(previousTime);
    }

    private List<PlannedChunk> split(long previousTime) {
        long width = widestThatFits();
        SortedMap<Long, GridCell> cells = new TreeMap<>();
        GridCell[] cellOfRow = assignCells(width, cells);
        List<RowNumberList> groups = groupCells(cells);
        RowNumberList late = new RowNumberList();
        RowNumberList latest = late;
        long latestLarge = Math.floorDiv(previousTime, width);
        for (int row = 0; row < times.length; row++) {
            GridCell cell = cellOfRow[row];
            if (cell.isLarge()) {
                latestLarge = Math.max(latestLarge, cell.index);
            }
            if (cell.isLarge() || cell.index >= latestLarge) {
                latest = groups.get(cell.group);
                latest.add(row);
            } else {
                late.add(row);
            }
        }
        return toPlannedChunks(groups, late, latest);
    }

    /**
     * All chunks are sealed, except the last one of the group with the latest row, and the late rows while they are
     * few.
     */
    private List<PlannedChunk> toPlannedChunks(List<RowNumberList> groups, RowNumberList late, RowNumberList latest) {
        List<PlannedChunk> sealed = new ArrayList<>();
        List<PlannedChunk> unsealed = new ArrayList<>();
        if (late.count() > 0 && late.count() < capacity / 2) {
            unsealed.add(new PlannedChunk(late, false));
        } else {
            splitByCapacity(late).forEach(rows -> sealed.add(new PlannedChunk(rows, true)));
        }
        for (RowNumberList group : groups) {
            List<RowNumberList> parts = splitByCapacity(group);
            if (group.equals(latest) && times.length > capacity + capacity / 2) {
                unsealed.add(new PlannedChunk(parts.remove(parts.size() - 1), false));
            }
            parts.forEach(rows -> sealed.add(new PlannedChunk(rows, true)));
        }
        sealed.addAll(unsealed);
        return sealed;
    }

    private List<RowNumberList> splitByCapacity(RowNumberList rows) {
        List<RowNumberList> parts = new ArrayList<>();
        for (int i = 0; i < rows.count(); i++) {
            if (i % capacity == 0) {
                parts.add(new RowNumberList());
            }
            parts.get(parts.size() - 1).add(rows.get(i));
        }
        return parts;
    }

    /** Gives each large cell a group of its own, and each run of small ones another. */
    private static List<RowNumberList> groupCells(SortedMap<Long, GridCell> cells) {
        List<RowNumberList> groups = new ArrayList<>();
        boolean afterLarge = true;
        for (GridCell cell : cells.values()) {
            if (afterLarge || cell.isLarge()) {
                groups.add(new RowNumberList());
            }
            cell.group = groups.size() - 1;
            afterLarge = cell.isLarge();
        }
        return groups;
    }

    private GridCell[] assignCells(long width, Map<Long, GridCell> cells) {
        GridCell[] cellOfRow = new GridCell[times.length];
        for (int row = 0; row < times.length; row++) {
            long index = Math.floorDiv(times[row], width);
            boolean same = row > 0 && cellOfRow[row - 1].index == index;
            cellOfRow[row] = same ? cellOfRow[row - 1] : cells.computeIfAbsent(index, GridCell::new);
            cellOfRow[row].rows++;
        }
        return cellOfRow;
    }

    /** A finer grid never has a fuller cell, so a binary search works. */
    private long widestThatFits() {
        int fits = 0;
        int tooWide = TimeGrid.WIDTHS.size();
        while (tooWide - fits > 1) {
            int middle = (fits + tooWide) / 2;
            if (fits(TimeGrid.WIDTHS.get(middle))) {
                fits = middle;
            } else {
                tooWide = middle;
            }
        }
        return TimeGrid.WIDTHS.get(fits);
    }

    private boolean fits(long width) {
        Map<Long, GridCell> cells = new TreeMap<>();
        int from = 0;
        while (from < times.length) {
            long index = Math.floorDiv(times[from], width);
            int to = from + 1;
            while (to < times.length && Long.compareUnsigned(times[to] - index * width, width) < 0) {
                to++;
            }
            GridCell cell = cells.computeIfAbsent(index, GridCell::new);
            cell.rows += to - from;
            // Rows without a time share one cell on every grid, so that cell may overflow.
            if (cell.rows > capacity && times[from] != Long.MIN_VALUE) {
                return false;
            }
            from = to;
        }
        return true;
    }

    private final class GridCell {
        private final long index;
        private int rows;
        private int group;

        GridCell(long index) {
            this.index = index;
        }

        boolean isLarge() {
            return rows >= capacity / SMALL_CELL_DIVISOR;
        }
    }
}
