package tarn.csv;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Schema;
import tarn.api.decode.CellWriter;
import tarn.api.decode.TableWriter;
import tarn.api.decode.ValueKind;
import tarn.csv.layout.DecimalMarkDetector;
import tarn.csv.parse.CellPatterns;
import tarn.csv.parse.CsvCells;
import tarn.csv.parse.CsvLine;
import tarn.kit.schema.IdentifierRules;

/** The columns that one header names. It gives each cell of a row to its column. */
final class CsvColumns {
    private static final int NONE = -1;

    private final TableWriter table;
    private final DecimalMarkDetector decimals;
    private final List<String> keys;
    private final @Nullable CellWriter[] writers;
    private final int dateColumn;
    private final int clockColumn;
    private char[] joined = new char[0];

    /** The rows show whether a date and a time of day stand in two columns. */
    CsvColumns(List<String> names, int width, List<CsvLine> rows, TableWriter table, DecimalMarkDetector decimals) {
        this.table = table;
        this.decimals = decimals;
        this.keys = distinctKeys(names, width);
        this.writers = new CellWriter[width];
        int date = onlyColumn(names, CellPatterns::isDateHeader);
        int clock = onlyColumn(names, CellPatterns::isClockHeader);
        boolean joins = date != NONE
                && clock != NONE
                && keys.stream().map(IdentifierRules::column).noneMatch(Schema.TIMESTAMP::equals)
                && areDateAndClock(rows, date, clock);
        dateColumn = joins ? date : NONE;
        clockColumn = joins ? clock : NONE;
        if (joins) {
            keys.set(date, Schema.TIMESTAMP);
        }
        // A column without a name is made by its first value, since most come of a separator at the end of each line.
        for (int column = 0; column < names.size(); column++) {
            if (!names.get(column).isEmpty() && column != clockColumn) {
                writers[column] = table.cell(keys.get(column));
            }
        }
    }

    int width() {
        return writers.length;
    }

    /** Writes a row that is no wider than the header. */
    void write(CsvCells cells, long line) throws IOException {
        int count = Math.min(cells.count(), writers.length);
        for (int column = 0; column < count; column++) {
            CellWriter writer = writers[column];
            int length = cells.length(column);
            if (writer == null && length > 0 && column != clockColumn) {
                writer = table.cell(keys.get(column));
                writers[column] = writer;
            }
            if (writer != null && column != dateColumn) {
                decimals.put(writer, column, cells.chars(), cells.offset(column), length, line);
            }
        }
        CellWriter timestamp = dateColumn == NONE ? null : writers[dateColumn];
        if (timestamp != null) {
            int dateLength = join(cells, dateColumn, 0);
            int length = join(cells, clockColumn, dateLength);
            if (dateLength > 0 && length == dateLength) {
                table.rejectRow("it has a date but no time of day; fill that in, such as 00:00");
            }
            timestamp.put(ValueKind.UNTYPED, joined, 0, length);
        }
    }

    /** Adds a cell to the joined text, and returns its new length. */
    private int join(CsvCells cells, int column, int length) {
        if (column >= cells.span() || cells.length(column) == 0) {
            return length;
        }
        int at = length == 0 ? 0 : length + 1;
        if (joined.length < at + cells.length(column)) {
            joined = Arrays.copyOf(joined, at + cells.length(column));
        }
        joined[length] = ' ';
        System.arraycopy(cells.chars(), cells.offset(column), joined, at, cells.length(column));
        return at + cells.length(column);
    }

    /** The names suffice unless the rows speak against it, so that every piece of a file is read alike. */
    private static boolean areDateAndClock(List<CsvLine> rows, int date, int clock) {
        return rows.stream()
                        .anyMatch(row -> CellPatterns.isClock(row.cell(clock))
                                && !row.cell(date).contains(":"))
                || rows.stream()
                        .noneMatch(row -> CellPatterns.isValue(row.cell(clock))
                                || row.cell(date).contains(":"));
    }

    private static int onlyColumn(List<String> names, Predicate<String> test) {
        int[] found = IntStream.range(0, names.size())
                .filter(column -> test.test(names.get(column)))
                .toArray();
        return found.length == 1 ? found[0] : NONE;
    }

    /** An empty name becomes {@code column_<position>}, and a repeated one gets {@code _2}, {@code _3} and so on. */
    private static List<String> distinctKeys(List<String> names, int width) {
        Set<String> sent = new HashSet<>();
        names.forEach(name -> sent.add(IdentifierRules.column(name)));
        Set<String> taken = new HashSet<>();
        Map<String, Integer> repeats = new HashMap<>();
        List<String> keys = new ArrayList<>();
        for (int column = 0; column < width; column++) {
            boolean named = column < names.size() && !names.get(column).isEmpty();
            String stem = named ? names.get(column) : "column_" + (column + 1);
            String key = stem;
            if (named ? !taken.add(IdentifierRules.column(stem)) : sent.contains(stem)) {
                do {
                    key = stem + "_" + (1 + repeats.merge(IdentifierRules.column(stem), 1, Integer::sum));
                } while (!sent.add(IdentifierRules.column(key)));
            }
            sent.add(IdentifierRules.column(key));
            keys.add(key);
        }
        return keys;
    }
}
