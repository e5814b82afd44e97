package tarn.store.columnar.table;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import tarn.store.columnar.chunk.TimeGrid;

/**
 * Divides rows among chunks by the cells of the coarsest time grid that fits, so that a chunk mostly lies inside one
 * bucket of a query. Rows keep their order within a chunk. A few late rows would stretch every chunk they joined, so they
 * are set apart in one of their own.
 */
final class Cutter {
    /** A cell with less than this share of a full chunk is joined with its neighbours. */
    private static final int SMALL_SHARE = 8;

    private final long[] times;
    private final int capacity;

    /** The rows of one new chunk, and whether more are unlikely to come for it. */
    record Piece(Rows rows, boolean settled) {}

    /** Row numbers. */
    static final class Rows {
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

    private Cutter(long[] times, int capacity) {
        this.times = times;
        this.capacity = capacity;
    }

    /**
     * Cuts more than two chunks' worth of rows. The settled pieces come first, and there is at least one.
     *
     * @param times of the rows in their order of arrival
     * @param reached a time that the table had reached before these rows
     */
    static List<Piece> cut(long[] times, int capacity, long reached) {
        return new Cutter(times, capacity).cut(reached);
    }

    private List<Piece> cut(long reached) {
        long width = widestThatFits();
        SortedMap<Long, Cell> cells = new TreeMap<>();
        Cell[] cellOfRow = locate(width, cells);
        List<Rows> groups = group(cells);
        Rows late = new Rows();
        Rows open = late;
        long latestLarge = Math.floorDiv(reached, width);
        for (int row = 0; row < times.length; row++) {
            Cell cell = cellOfRow[row];
            if (cell.large()) {
                latestLarge = Math.max(latestLarge, cell.index);
            }
            if (cell.large() || cell.index >= latestLarge) {
                open = groups.get(cell.group);
                open.add(row);
            } else {
                late.add(row);
            }
        }
        return pieces(groups, late, open);
    }

    /** Only the end of the group that took the latest row stays loose, with the late rows until there are enough. */
    private List<Piece> pieces(List<Rows> groups, Rows late, Rows open) {
        List<Piece> settled = new ArrayList<>();
        List<Piece> loose = new ArrayList<>();
        if (late.count() > 0 && late.count() < capacity / 2) {
            loose.add(new Piece(late, false));
        } else {
            split(late).forEach(rows -> settled.add(new Piece(rows, true)));
        }
        for (Rows group : groups) {
            List<Rows> parts = split(group);
            if (group.equals(open) && times.length > capacity + capacity / 2) {
                loose.add(new Piece(parts.remove(parts.size() - 1), false));
            }
            parts.forEach(rows -> settled.add(new Piece(rows, true)));
        }
        settled.addAll(loose);
        return settled;
    }

    private List<Rows> split(Rows rows) {
        List<Rows> parts = new ArrayList<>();
        for (int i = 0; i < rows.count(); i++) {
            if (i % capacity == 0) {
                parts.add(new Rows());
            }
            parts.get(parts.size() - 1).add(rows.get(i));
        }
        return parts;
    }

    /** Gives each large cell a group of its own, and each run of small ones another. */
    private static List<Rows> group(SortedMap<Long, Cell> cells) {
        List<Rows> groups = new ArrayList<>();
        boolean afterLarge = true;
        for (Cell cell : cells.values()) {
            if (afterLarge || cell.large()) {
                groups.add(new Rows());
            }
            cell.group = groups.size() - 1;
            afterLarge = cell.large();
        }
        return groups;
    }

    private Cell[] locate(long width, Map<Long, Cell> cells) {
        Cell[] cellOfRow = new Cell[times.length];
        for (int row = 0; row < times.length; row++) {
            long index = Math.floorDiv(times[row], width);
            boolean same = row > 0 && cellOfRow[row - 1].index == index;
            cellOfRow[row] = same ? cellOfRow[row - 1] : cells.computeIfAbsent(index, Cell::new);
            cellOfRow[row].rows++;
        }
        return cellOfRow;
    }

    /** A finer grid never has a fuller cell, so the widths can be searched by halves. */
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
        Map<Long, Cell> cells = new TreeMap<>();
        int from = 0;
        while (from < times.length) {
            long index = Math.floorDiv(times[from], width);
            int to = from + 1;
            while (to < times.length && Long.compareUnsigned(times[to] - index * width, width) < 0) {
                to++;
            }
            Cell cell = cells.computeIfAbsent(index, Cell::new);
            cell.rows += to - from;
            // Rows without a time fill one cell on every grid.
            if (cell.rows > capacity && times[from] != Long.MIN_VALUE) {
                return false;
            }
            from = to;
        }
        return true;
    }

    private final class Cell {
        private final long index;
        private int rows;
        private int group;

        Cell(long index) {
            this.index = index;
        }

        boolean large() {
            return rows >= capacity / SMALL_SHARE;
        }
    }
}
