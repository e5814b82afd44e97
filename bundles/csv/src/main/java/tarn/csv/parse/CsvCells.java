package tarn.csv.parse;

import de.siegmar.fastcsv.reader.CsvCallbackHandler;
import de.siegmar.fastcsv.reader.RecordType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The cells of the current record, end to end in one array that every record reuses. */
public final class CsvCells extends CsvCallbackHandler<CsvCells> {
    private final int maxCells;
    private char[] chars = new char[256];
    private int[] bounds = new int[17];
    private int count;
    private int span;
    private boolean hasDigitCell;

    /** Cells past {@code maxCells} are only counted. */
    CsvCells(int maxCells) {
        this.maxCells = maxCells;
    }

    public int count() {
        return count;
    }

    /** The number of cells up to the last that is not empty. */
    public int span() {
        return span;
    }

    /** Whether some cell begins with a digit, as numbers and most times do. */
    public boolean hasDigitCell() {
        return hasDigitCell;
    }

    public char[] chars() {
        return chars;
    }

    public int offset(int cell) {
        return bounds[cell];
    }

    public int length(int cell) {
        return bounds[cell + 1] - bounds[cell];
    }

    public boolean isEqual(int cell, String text) {
        if (length(cell) != text.length()) {
            return false;
        }
        for (int at = 0; at < text.length(); at++) {
            if (chars[bounds[cell] + at] != text.charAt(at)) {
                return false;
            }
        }
        return true;
    }

    /** The cells up to the last that is not empty, each cut to a length. */
    List<String> toStrings(int maxLength) {
        List<String> cells = new ArrayList<>();
        for (int cell = 0; cell < Math.min(span, maxCells); cell++) {
            cells.add(new String(chars, offset(cell), Math.min(maxLength, length(cell))).strip());
        }
        return cells;
    }

    void clear() {
        count = 0;
        span = 0;
        hasDigitCell = false;
    }

    @Override
    protected void addField(char[] text, int offset, int length, boolean quoted) {
        int from = offset;
        int to = offset + length;
        if (!quoted) {
            while (from < to && (text[from] == ' ' || text[from] == '\t')) {
                from++;
            }
            while (from < to && (text[to - 1] == ' ' || text[to - 1] == '\t')) {
                to--;
            }
        }
        // ="00501" is how a code is written so that Excel keeps its zeros.
        if (to - from > 2 && text[from] == '=' && isStringFormula(text, from, to)) {
            from += 2;
            to--;
        }
        if (count < maxCells) {
            append(text, from, to - from);
        }
        count++;
        if (from < to) {
            span = count;
            hasDigitCell |= text[from] >= '0' && text[from] <= '9';
        }
    }

    private static boolean isStringFormula(char[] text, int from, int to) {
        int closing = from + 2;
        while (closing < to && text[closing] != '"') {
            closing++;
        }
        return text[from + 1] == '"' && closing == to - 1;
    }

    private void append(char[] text, int offset, int length) {
        int at = bounds[count];
        if (at + length > chars.length) {
            chars = Arrays.copyOf(chars, Math.max(at + length, chars.length + chars.length / 2));
        }
        if (count + 1 == bounds.length) {
            bounds = Arrays.copyOf(bounds, bounds.length * 2);
        }
        System.arraycopy(text, offset, chars, at, length);
        bounds[count + 1] = at + length;
    }

    @Override
    protected RecordType getRecordType() {
        return RecordType.DATA;
    }

    @Override
    protected int getFieldCount() {
        return count;
    }

    @Override
    protected void beginRecord(long parsedLine) {
        // The cursor has cleared the cells, and the framer counts the lines.
    }

    @Override
    protected void setComment(char[] text, int offset, int length) {
        // The parser is not asked to find comments.
    }

    @Override
    protected void setEmpty() {
        // An empty line has no cells.
    }

    @Override
    protected CsvCells buildRecord() {
        return this;
    }
}
