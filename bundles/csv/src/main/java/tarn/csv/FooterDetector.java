package tarn.csv;

import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;

/** Recognises the totals and remarks that reports put below their rows. */
final class FooterDetector {
    private final int width;
    private final BitSet valueColumns = new BitSet();
    private final BitSet timeColumns = new BitSet();
    private final int labelColumn;
    private final boolean totalsAreRows;

    FooterDetector(CsvLine header, List<CsvLine> rows) {
        width = header.width();
        CsvLine values = rows.stream().filter(CsvLine::hasValue).findFirst().orElse(header);
        for (int column = 0; column < values.cells().size(); column++) {
            valueColumns.set(column, CellPatterns.isValue(values.cell(column)));
            timeColumns.set(column, CellPatterns.isTime(values.cell(column)));
        }
        labelColumn = Math.max(0, values.cells().indexOf(values.label()));
        totalsAreRows = rows.size() == 1
                || IntStream.range(0, rows.size() - 1).anyMatch(row -> CellPatterns.isTotal(rows.get(row).label()));
    }

    /** A quick test that lets most rows pass without a look at their words. */
    boolean mayBeFooter(CsvCells cells) {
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
        return valueColumns.get(labelColumn) || (length > 2 && "TtSsGgAaMmCc".indexOf(first) >= 0);
    }

    /** Whether a line is surely no row: a remark, or a summary with a label or nothing in place of its time. */
    boolean isFooter(CsvLine line) {
        String label = line.label();
        int column = line.cells().indexOf(label);
        if (width == 1) {
            return valueColumns.get(0) && label.startsWith("# ");
        } else if (line.cell(0).startsWith("#") && line.width() != width) {
            return line.width() == 1 || label.startsWith("# ");
        } else if (line.filled() == 1 && CellPatterns.isRemark(label)) {
            return line.width() == 1 || valueColumns.get(column);
        }
        boolean hasTime = timeColumns.stream().anyMatch(time -> CellPatterns.isTime(line.cell(time)));
        return (CellPatterns.isTotal(label) || CellPatterns.isStatistic(label))
                && !hasTime
                && (!timeColumns.isEmpty() || (valueColumns.get(column) && CellPatterns.isTotal(label)));
    }

    /** Whether a last line may be a total of the rows above it, or just as well a row. */
    boolean mayBeTotal(CsvLine line) {
        return !totalsAreRows && timeColumns.isEmpty() && CellPatterns.isTotal(line.label()) && line.hasValue();
    }
}
