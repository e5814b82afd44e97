package tarn.csv.parse;

import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Predicate;

/**
 * A record as strings, for telling titles, headers, units and footers from rows.
 *
 * @param cells up to the last that is not empty
 * @param width the number of cells, empty ones included
 * @param hasValue whether some cell is a number, a time or a boolean
 */
public record CsvLine(long number, List<String> cells, int width, boolean hasValue) {
    /** A longer cell is cut, since it is no name and no number. */
    static final int MAX_CELL_LENGTH = 1_000;

    private static final int EXCERPT_LENGTH = 60;

    public CsvLine(long number, List<String> cells, int width) {
        this(number, cells, width, cells.stream().anyMatch(CellPatterns::isValue));
    }

    public String cell(int index) {
        return index < cells.size() ? cells.get(index) : "";
    }

    /** The first cell that is not empty. */
    public String label() {
        return cells.stream().filter(cell -> !cell.isEmpty()).findFirst().orElse("");
    }

    public int filled() {
        return count(cell -> true);
    }

    /** Counts among the cells that are not empty. */
    public int count(Predicate<String> test) {
        int count = 0;
        for (String cell : cells) {
            count += !cell.isEmpty() && test.test(cell) ? 1 : 0;
        }
        return count;
    }

    /** Whether this is that header again, perhaps with its columns moved, added or left out. */
    public boolean sharesNamesWith(CsvLine header) {
        if (cells.equals(header.cells)) {
            return true;
        }
        Set<String> names = new HashSet<>();
        header.cells.forEach(name -> names.add(name.toLowerCase(Locale.ROOT)));
        int shared = count(cell -> names.remove(cell.toLowerCase(Locale.ROOT)));
        return shared > 1 && shared * 2 >= Math.min(filled(), header.filled()) && !hasValue();
    }

    /** For a message: the line's number, and how it begins. */
    public String describe(char separator) {
        String text = String.join(String.valueOf(separator), cells);
        return "line " + number + " ('"
                + (text.length() > EXCERPT_LENGTH ? text.substring(0, EXCERPT_LENGTH) + "…" : text) + "')";
    }
}
