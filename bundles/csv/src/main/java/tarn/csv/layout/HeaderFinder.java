package tarn.csv.layout;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tarn.csv.parse.CellPatterns;
import tarn.csv.parse.CsvLine;

/** Tells the header from the titles above it and the rows below. */
final class HeaderFinder {
    private final CsvSample sample;
    private final CsvOptions options;
    private final List<CsvLine> rows;
    private final int usualFilled;
    private final int usualSpan;
    private @Nullable CsvLine rival;

    HeaderFinder(CsvSample sample, CsvOptions options) {
        this.sample = sample;
        this.options = options;
        this.rows = sample.rows();
        this.usualFilled = median(CsvLine::filled);
        this.usualSpan = median(row -> row.cells().size());
    }

    /** Empty if the file begins with values. */
    Optional<CsvLine> find() {
        if (options.headerLine() > 0) {
            return rows.stream().findFirst().filter(row -> row.number() == options.headerLine());
        }
        return findByTimeName(false)
                .or(() -> findByTimeName(true))
                .or(this::findAboveValues)
                .map(this::orEarlierTable);
    }

    /** The rows of a narrower file that was joined in front must not pass for titles. */
    private CsvLine orEarlierTable(CsvLine header) {
        for (int at = 0; rows.get(at).number() < header.number(); at++) {
            CsvLine row = rows.get(at);
            CsvLine next = rows.get(at + 1);
            if (CellPatterns.isAnnotation(row.cell(0))) {
                continue;
            }
            if (row.filled() > 1 && !row.hasValue() && next.number() < header.number() && next.hasValue()) {
                if (row.sharesNamesWith(header)) {
                    return row;
                } else if (next.width() == row.width() && CellPatterns.isValue(next.cell(0))) {
                    rival = row;
                }
            }
        }
        return header;
    }

    /** Another line that could as well be the header that was found. */
    Optional<CsvLine> alternativeHeader() {
        return Optional.ofNullable(rival);
    }

    /** The first line below this one that is a row of values. */
    Optional<CsvLine> valuesBelow(CsvLine line) {
        return rows.stream()
                .filter(row -> row.number() > line.number() && row.hasValue() && !isTitle(row))
                .findFirst();
    }

    /** Whether a line under the header gives units or formats. One that might be a row does not. */
    boolean isUnits(CsvLine line, CsvLine header) {
        if (line.hasValue() || line.cells().size() > header.width()) {
            return false;
        } else if (isLoggerDetails(line, header)) {
            return true;
        }
        CsvLine values = valuesBelow(line).orElse(null);
        if (values == null) {
            return header.count(CellPatterns::isTimeName) > 0
                    && line.count(CellPatterns::isUnit) == line.filled()
                    && line.count(CellPatterns::isWord) > 0;
        }
        // Above a column of text, a unit could be that column's first value, unless the line's time is no time.
        boolean hasTimes = values.count(CellPatterns::isTime) > 0;
        boolean fits = columns(line).allMatch(column -> {
            String cell = line.cell(column);
            boolean aboveValue = CellPatterns.isValue(values.cell(column));
            return cell.isEmpty()
                    || (CellPatterns.isUnit(cell) && (aboveValue || hasTimes || cell.equals("-")))
                    || (CellPatterns.isWord(cell) && aboveValue);
        });
        boolean lacksTime = columns(values)
                .anyMatch(column -> CellPatterns.isTimeName(header.cell(column))
                        && CellPatterns.isTime(values.cell(column))
                        && line.cell(column).isEmpty());
        return fits && (lacksTime || line.count(CellPatterns::isUnit) * 2 >= line.filled());
    }

    /** Campbell's TOA5 files have a line of units and one of processing, such as "Avg", whatever their columns hold. */
    private boolean isLoggerDetails(CsvLine line, CsvLine header) {
        return line.number() <= header.number() + 2
                && header.cell(0).equals("TIMESTAMP")
                && (line.cell(0).isEmpty() || line.cell(0).equals("TS"))
                && rows.stream()
                        .anyMatch(row -> row.number() == header.number() + 1
                                && row.cell(0).equals("TS"));
    }

    /** The surest sign is a name such as "Time" above the first value of its column. */
    private Optional<CsvLine> findByTimeName(boolean mayHoldValues) {
        for (CsvLine row : rows) {
            if (!isTitle(row) && row.hasValue() == mayHoldValues) {
                CsvLine values = valuesBelow(row).orElse(null);
                if (values != null && columns(row).anyMatch(column -> headsTimes(row, values, column))) {
                    return Optional.of(row);
                }
            }
            if (row.width() == sample.width() && CellPatterns.isTime(row.cell(0)) && !isTitle(row)) {
                break;
            }
        }
        return Optional.empty();
    }

    private boolean headsTimes(CsvLine row, CsvLine values, int column) {
        return CellPatterns.isTimeName(row.cell(column))
                && CellPatterns.isValue(values.cell(column))
                && rows.stream()
                        .takeWhile(above -> above.number() < row.number())
                        .noneMatch(above -> !isTitle(above) && isSameKind(above.cell(column), values.cell(column)));
    }

    private static boolean isSameKind(String cell, String value) {
        return CellPatterns.isValue(cell) && CellPatterns.isTime(cell) == CellPatterns.isTime(value);
    }

    private Optional<CsvLine> findAboveValues() {
        CsvLine values = rows.stream()
                .filter(row -> !isTitle(row) && row.hasValue())
                .findFirst()
                .orElse(null);
        if (values == null) {
            return rows.stream()
                    .filter(row -> !isTitle(row))
                    .findFirst()
                    .or(() -> rows.stream().findFirst());
        }
        List<CsvLine> above = rows.subList(0, rows.indexOf(values));
        List<CsvLine> wide = above.stream()
                .filter(row -> !isTitle(row) && !lacksReading(row, values))
                .toList();
        if (!wide.isEmpty()) {
            return Optional.of(choose(wide, values));
        } else if (valuesBelow(values)
                .filter(below -> namesWithNumbers(values, below))
                .isPresent()) {
            return Optional.of(values);
        }
        // A header may be short of names, or be written as a comment.
        return above.stream()
                .filter(row ->
                        !row.hasValue() && !lacksReading(row, values) && row.width() >= Math.min(2, sample.width()))
                .filter(row -> row.filled() > 1 || row.cell(0).isEmpty() || usualSpan == 1)
                .max(Comparator.comparingInt(CsvLine::filled).thenComparingLong(CsvLine::number));
    }

    /** The first of some lines of words, unless an empty line sets it off as a title. */
    private CsvLine choose(List<CsvLine> wide, CsvLine values) {
        int first = 0;
        while (first + 1 < wide.size() && isFollowedByGap(wide.get(first))) {
            first++;
        }
        CsvLine header = wide.get(first);
        rival = wide.stream()
                .skip(first + 1L)
                .filter(row -> !isUnits(row, header))
                .filter(row -> row.filled() > header.filled()
                        || (CellPatterns.isTime(values.cell(0)) && CellPatterns.isWord(row.cell(0))))
                .findFirst()
                .orElse(null);
        return header;
    }

    private boolean isFollowedByGap(CsvLine line) {
        boolean oneLine = line.cells().stream().noneMatch(cell -> cell.contains("\n") || cell.contains("\r"));
        return oneLine
                && sample.brokenLine() != line.number() + 1
                && rows.stream().noneMatch(row -> row.number() == line.number() + 1);
    }

    /** Whether this is a row with "n/a" or the like in place of a value. */
    private static boolean lacksReading(CsvLine row, CsvLine values) {
        IntPredicate isValue = column -> CellPatterns.isValue(values.cell(column));
        return columns(row).filter(isValue).anyMatch(column -> CellPatterns.isMissing(row.cell(column)))
                && columns(row).filter(isValue).noneMatch(column -> CellPatterns.isWord(row.cell(column)))
                && row.count(cell -> cell.equalsIgnoreCase("error")) == 0;
    }

    /** Whether a line that holds numbers is a header still, as one with years or channels is. */
    private static boolean namesWithNumbers(CsvLine row, CsvLine below) {
        IntPredicate namesValue =
                column -> CellPatterns.isWord(row.cell(column)) && CellPatterns.isValue(below.cell(column));
        return row.count(CellPatterns::isTime) == 0
                && (columns(row).filter(namesValue).count() > row.count(CellPatterns::isValue)
                        || columns(row).filter(namesValue).anyMatch(column -> CellPatterns.isTime(below.cell(column))));
    }

    /** InfluxDB's exports keep the first column for annotations. */
    private boolean hasUnnamedFirstColumn() {
        return rows.stream().allMatch(row -> row.cell(0).isEmpty() || CellPatterns.isAnnotation(row.cell(0)));
    }

    /** A title, a comment or a line of export details is narrower than the table. */
    private boolean isTitle(CsvLine row) {
        return row.width() < usualSpan
                || (row.cells().size() < usualSpan && row.filled() * 2 <= usualFilled)
                || row.cell(0).startsWith("# ")
                || (CellPatterns.isAnnotation(row.cell(0)) && hasUnnamedFirstColumn())
                || row.cell(0).startsWith("```");
    }

    private static IntStream columns(CsvLine row) {
        return IntStream.range(0, row.cells().size());
    }

    private int median(ToIntFunction<CsvLine> measure) {
        int[] sorted = sample.usualRows().stream().mapToInt(measure).sorted().toArray();
        return sorted.length == 0 ? 1 : sorted[sorted.length / 2];
    }
}
