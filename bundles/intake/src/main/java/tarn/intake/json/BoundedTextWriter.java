package tarn.intake.json;

import java.io.Writer;
import java.util.ArrayList;
import java.util.List;
import tarn.intake.rows.RowTooLargeException;
import tarn.intake.text.TextSizeCounter;

/**
 * Builds one value's text within the parser's limits. It keeps segments, because a growing array would double the
 * memory.
 */
public final class BoundedTextWriter extends Writer {
    private final JsonParserConfig parserConfig;
    private final TextSizeCounter size = new TextSizeCounter();
    private final List<String> segments = new ArrayList<>();
    private final StringBuilder lastSegment = new StringBuilder();

    public BoundedTextWriter(JsonParserConfig parserConfig) {
        this.parserConfig = parserConfig;
    }

    @Override
    public void write(int character) throws ValueTooLongException {
        size.write(character);
        lastSegment.append((char) character);
        checkLimits();
    }

    @Override
    public void write(char[] text, int offset, int length) throws ValueTooLongException {
        size.write(text, offset, length);
        lastSegment.append(text, offset, length);
        checkLimits();
    }

    private void checkLimits() throws ValueTooLongException {
        if (size.characters() > parserConfig.maxValueLength()) {
            throw new ValueTooLongException();
        }
        if (size.bytes() > parserConfig.maxRowBytes()) {
            throw new RowTooLargeException();
        }
        if (lastSegment.length() >= TextSizeCounter.LONG_TEXT_LENGTH) {
            segments.add(lastSegment.toString());
            lastSegment.setLength(0);
        }
    }

    public String finish() {
        if (segments.isEmpty()) {
            return lastSegment.toString();
        }
        segments.add(lastSegment.toString());
        return String.join("", segments);
    }

    @Override
    public void flush() {
        // Nothing to flush.
    }

    @Override
    public void close() {
        // Nothing to release.
    }
}
