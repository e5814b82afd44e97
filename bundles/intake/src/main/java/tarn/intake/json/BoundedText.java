package tarn.intake.json;

import java.io.Writer;
import java.util.ArrayList;
import java.util.List;
import tarn.intake.rows.Field;
import tarn.intake.rows.OversizeRow;
import tarn.intake.rows.TextSize;

/** Builds one value's text within a syntax's limits. It is kept in pieces, since a growing array would double it. */
public final class BoundedText extends Writer {
    private final Syntax syntax;
    private final TextSize size = new TextSize();
    private final List<String> pieces = new ArrayList<>();
    private final StringBuilder last = new StringBuilder();

    public BoundedText(Syntax syntax) {
        this.syntax = syntax;
    }

    @Override
    public void write(int character) throws LongValue {
        size.write(character);
        last.append((char) character);
        checkLimits();
    }

    @Override
    public void write(char[] text, int offset, int length) throws LongValue {
        size.write(text, offset, length);
        last.append(text, offset, length);
        checkLimits();
    }

    private void checkLimits() throws LongValue {
        if (size.characters() > syntax.longestValue()) {
            throw new LongValue();
        }
        if (size.bytes() > syntax.largestRow()) {
            throw new OversizeRow();
        }
        if (last.length() >= Field.LONG_TEXT) {
            pieces.add(last.toString());
            last.setLength(0);
        }
    }

    /** Ends the text. */
    public String finish() {
        if (pieces.isEmpty()) {
            return last.toString();
        }
        pieces.add(last.toString());
        return String.join("", pieces);
    }

    @Override
    public void flush() {
        // The text stays here until it is finished.
    }

    @Override
    public void close() {
        // Likewise.
    }
}
