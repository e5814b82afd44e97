package tarn.csv.layout;

import java.io.IOException;
import java.nio.CharBuffer;
import java.util.BitSet;
import java.util.List;
import java.util.regex.Matcher;
import java.util.stream.IntStream;
import tarn.csv.parse.CellPatterns;
import tarn.csv.parse.CsvCells;
import tarn.csv.parse.CsvLine;
import tarn.csv.parse.NumberShape;
import tarn.csv.parse.RecordFramer;

/** Recognises the totals and remarks that reports put below their rows. */
public final class FooterDetector {
    private final int width;
    private final BitSet valueColumns = new BitSet();
    private final BitSet timeColumns = new BitSet();
    private final Matcher totalLabel = CellPatterns.TOTAL.matcher("");
    private final int timeColumn;
    private final int labelColumn;
    private final boolean isOnlyRow;
    private final boolean totalsAreRows;
    private final boolean mayHaveAnnotations;

    public FooterDetector(CsvLine header, List<CsvLine> rows) {
        width = header.width();
        CsvLine values = rows.stream().filter(CsvLine::hasValue).findFirst().orElse(header);
        for (int column = 0; column < width; column++) {
            String cell = values.cell(column);
            // A piece of an appended file may hold nothing but the footer, so the header's names count too.
            boolean isTime = CellPatterns.isTime(cell)
                    || (CellPatterns.isTimeName(header.cell(column))
                            && !NumberShape.of(cell).isNumber());
            valueColumns.set(column, isTime || CellPatterns.isValue(cell));
            timeColumns.set(column, isTime);
        }
        timeColumn = timeColumns.nextSetBit(0);
        labelColumn = Math.max(0, values.cells().indexOf(values.label()));
        mayHaveAnnotations = header.cell(0).isEmpty();
        isOnlyRow = rows.size() == 1;
        totalsAreRows = IntStream.range(0, rows.size() - 1)
                .anyMatch(row -> CellPatterns.isTotal(rows.get(row).label()));
    }

    /** A quick test that lets most rows pass without a look at their words. */
    public boolean mayBeFooter(CsvCells cells) {
        if (mayHaveAnnotations && cells.span() > 0 && cells.length(0) > 0 && cells.chars()[cells.offset(0)] == '#') {
            return true;
        }
        if (timeColumn >= 0 && timeColumn < cells.span() && cells.chars()[0] != '#' && startsWithDigit(cells)) {
            return cells.count() == 1;
        }
        if (cells.span() <= labelColumn + 1 || cells.length(labelColumn) == 0) {
            return true;
        }
        int start = cells.offset(labelColumn);
        int length = cells.length(labelColumn);
        char first = cells.chars()[start];
        char last = cells.chars()[start + length - 1];
        if (first == '#') {
            return true;
        } else if (!Character.isLetter(first) || Character.isDigit(last)) {
            return false;
        }
        return valueColumns.get(labelColumn) || timeColumn >= 0 || mayBeTotalLabel(cells, length);
    }

    private boolean startsWithDigit(CsvCells cells) {
        return cells.length(timeColumn) > 0 && Character.isDigit(cells.chars()[cells.offset(timeColumn)]);
    }

    private boolean mayBeTotalLabel(CsvCells cells, int length) {
        return totalLabel
                .reset(CharBuffer.wrap(cells.chars(), cells.offset(labelColumn), length))
                .matches();
    }

    /** Whether a line is surely no row: a remark, or a summary with a label or nothing in place of its time. */
    public boolean isFooter(CsvLine line) {
        String label = line.label();
        int column = line.cells().indexOf(label);
        if (width == 1) {
            return valueColumns.get(0) && label.startsWith("# ");
        } else if (mayHaveAnnotations && CellPatterns.isAnnotation(line.cell(0))) {
            return true;
        } else if (line.cell(0).startsWith("#") && line.width() != width) {
            return line.width() == 1 || label.startsWith("# ");
        } else if (line.filled() == 1 && CellPatterns.isRemark(label)) {
            return line.width() == 1 || valueColumns.get(column);
        }
        return lacksTime(line)
                ? CellPatterns.isTotal(label) || (CellPatterns.isStatistic(label) && timeColumns.get(column))
                : timeColumns.isEmpty() && valueColumns.get(column) && CellPatterns.isTotal(label);
    }

    /** Whether a line may sum up the rows above it, or just as well be a row. */
    public boolean mayBeSummary(CsvLine line, RecordFramer framer) throws IOException {
        if (isOnlyRow || !line.hasValue()) {
            return false;
        }
        return lacksTime(line)
                ? CellPatterns.isStatistic(line.label())
                : timeColumns.isEmpty() && !totalsAreRows && CellPatterns.isTotal(line.label()) && framer.isLast();
    }

    private boolean lacksTime(CsvLine line) {
        return !timeColumns.isEmpty() && timeColumns.stream().noneMatch(time -> CellPatterns.hasDigit(line.cell(time)));
    }
}
