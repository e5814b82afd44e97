package tarn.csv.layout;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tarn.api.decode.CellWriter;
import tarn.api.decode.DecoderInput;
import tarn.api.decode.ValueKind;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.csv.parse.CsvCells;
import tarn.csv.parse.CsvCursor;
import tarn.csv.parse.CsvLine;
import tarn.csv.parse.NumberShape;

/**
 * Respells numbers with a decimal point and no thousands separators. A column goes by its own numbers, or else by the
 * file's. The sample usually shows the mark; the whole file is read ahead only for a value that the sample leaves open.
 */
public final class DecimalMarkDetector {
    private final DecoderInput input;
    private final CsvLayout layout;
    private final @Nullable DecimalMark given;
    private final List<NumberShapeCounts> columns = new ArrayList<>();
    private final char[] respelled = new char[NumberShape.MAX_LENGTH];
    private @Nullable DecimalMark[] marks = new DecimalMark[0];
    private NumberShapeCounts file = new NumberShapeCounts();
    private boolean countedAll;

    public DecimalMarkDetector(DecoderInput input, CsvLayout layout, @Nullable DecimalMark given) {
        this.input = input;
        this.layout = layout;
        this.given = given;
        for (CsvLine row : layout.sampledRows()) {
            for (int column = 0; column < row.cells().size(); column++) {
                countsOf(column).add(NumberShape.of(row.cell(column)));
            }
        }
        decide();
    }

    /** The mark, if it is the same for every column. */
    public Optional<DecimalMark> settledMark() {
        DecimalMark mark = given != null ? given : markWithoutOwnNumbers();
        return Optional.ofNullable(mark);
    }

    public void put(CellWriter writer, int column, char[] text, int offset, int length, long line) throws IOException {
        NumberShape shape = NumberShape.of(text, offset, length);
        DecimalMark mark = switch (shape) {
            case NOT_A_NUMBER, CODE -> null;
            case WHOLE, POINT -> text[offset] == NumberShape.MINUS_SIGN ? DecimalMark.POINT : null;
            case WHOLE_IN_GROUPS -> DecimalMark.POINT;
            case WHOLE_WITH_SPACES -> hasFractions(column) ? DecimalMark.POINT : null;
            default -> countsOf(column).areCodes() ? null : markFor(shape, column, text, offset, length, line);
        };
        if (mark == null) {
            writer.put(ValueKind.UNTYPED, text, offset, length);
        } else {
            writer.put(ValueKind.UNTYPED, respelled, 0, respell(text, offset, length, mark));
        }
    }

    /** The mark to read a value with; null if under the column's mark it is no number. */
    private @Nullable DecimalMark markFor(NumberShape shape, int column, char[] text, int offset, int length, long line)
            throws IOException {
        if (markOf(column) == null && !countedAll) {
            countWholeFile();
            if (countsOf(column).areCodes()) {
                return null;
            }
        }
        DecimalMark mark = markOf(column);
        if (shape == NumberShape.COMMA || shape == NumberShape.POINTS) {
            return mark == DecimalMark.POINT || (mark == null && shape == NumberShape.POINTS)
                    ? null
                    : DecimalMark.COMMA;
        } else if (shape == NumberShape.POINT_IN_GROUPS || shape == NumberShape.COMMAS) {
            return mark == DecimalMark.COMMA ? null : DecimalMark.POINT;
        } else if (mark == null) {
            throw new TarnException(
                    ErrorCode.BAD_DATA,
                    "At line " + line + ", '" + new String(text, offset, length) + "' in column " + (column + 1)
                            + " could be a fraction or a thousand and more, and the file's other numbers do not show"
                            + " which. Nothing was stored. Give the option decimal = point or decimal = comma.");
        }
        return mark;
    }

    private @Nullable DecimalMark markOf(int column) {
        return given != null ? given : column < marks.length ? marks[column] : markWithoutOwnNumbers();
    }

    private boolean hasFractions(int column) {
        NumberShapeCounts counts = countsOf(column);
        return !counts.areCodes() && (counts.points() + counts.commas() > 0 || given == DecimalMark.COMMA);
    }

    private void decide() {
        file = new NumberShapeCounts();
        columns.stream().filter(counts -> !counts.areCodes()).forEach(file::addAll);
        marks = new DecimalMark[columns.size()];
        for (int column = 0; column < marks.length; column++) {
            NumberShapeCounts own = columns.get(column);
            boolean hasFractions = own.points() + own.commas() > 0;
            marks[column] = hasFractions && !usesPointsBetweenCommas() ? own.onlyMark() : markWithoutOwnNumbers();
            // Quoted lists such as "1,2" must not turn another column's 1.234 into a thousand.
            if (layout.separator() == ',' && marks[column] == DecimalMark.COMMA && own.commas() == 0) {
                marks[column] = own.of(NumberShape.ONE_POINT) > 0 ? null : DecimalMark.COMMA;
            }
        }
    }

    private @Nullable DecimalMark markWithoutOwnNumbers() {
        return usesPointsBetweenCommas() ? DecimalMark.POINT : file.onlyMark();
    }

    /** Where commas separate cells, a point is the decimal mark unless decimal commas outnumber it. */
    private boolean usesPointsBetweenCommas() {
        long points = file.points() + (file.commas() == 0 ? file.of(NumberShape.ONE_POINT) : 0);
        return layout.separator() == ',' && points + file.of(NumberShape.POINTS) > 0 && points >= file.commas();
    }

    private void countWholeFile() throws IOException {
        columns.clear();
        try (CsvCursor cursor = new CsvCursor(input, input::openText, layout.separator())) {
            CsvCells cells = cursor.cells();
            while (cursor.next(layout.header().width() + 1)) {
                if (cursor.framer().line() >= layout.firstRowLine()
                        && cells.span() <= layout.header().width()) {
                    for (int column = 0; column < cells.span(); column++) {
                        countsOf(column).add(NumberShape.of(cells.chars(), cells.offset(column), cells.length(column)));
                    }
                }
            }
        }
        countedAll = true;
        decide();
    }

    private NumberShapeCounts countsOf(int column) {
        while (columns.size() <= column) {
            columns.add(new NumberShapeCounts());
        }
        return columns.get(column);
    }

    private int respell(char[] text, int offset, int length, DecimalMark mark) {
        int count = 0;
        for (int at = offset; at < offset + length; at++) {
            char c = text[at];
            if (c == mark.symbol()) {
                respelled[count++] = '.';
            } else if (c != '.' && c != ',' && !NumberShape.isGroupSpace(c)) {
                respelled[count++] = c == NumberShape.MINUS_SIGN ? '-' : c;
            }
        }
        return count;
    }
}
