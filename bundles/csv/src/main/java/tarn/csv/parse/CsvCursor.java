package tarn.csv.parse;

import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import java.io.Closeable;
import java.io.IOException;
import java.io.StringWriter;
import java.util.Iterator;
import tarn.api.decode.DecoderInput;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;

/** Steps through the records of a file. */
public final class CsvCursor implements Closeable {
    /** The framer, the parser and the cells each hold a record, at two bytes a character, and grow by copying. */
    private static final int MAX_RECORD_LENGTH =
            (int) Math.min(1 << 28, Runtime.getRuntime().maxMemory() / 64);

    private final RecordFramer framer;
    private final CsvCells cells;
    private final Iterator<CsvCells> parser;

    public CsvCursor(DecoderInput input, TextOpener text, char separator) throws IOException {
        framer = input.maxRowLength() < MAX_RECORD_LENGTH
                ? new RecordFramer(text, separator, input.maxRowLength(), input::rowTooLong)
                : new RecordFramer(text, separator, MAX_RECORD_LENGTH, CsvCursor::tooLongForHeap);
        cells = new CsvCells(input.limits().columns() + 1);
        parser = CsvReader.builder()
                .fieldSeparator(separator)
                .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
                .missingFieldStrategy(FieldMismatchStrategy.IGNORE)
                .maxBufferSize(Integer.MAX_VALUE)
                .build(cells, framer)
                .iterator();
    }

    /** Moves to the next record. A line with a {@linkplain RecordFramer#fault fault} has no cells. */
    public boolean next(int maxCells) throws IOException {
        cells.clear();
        if (!framer.advance(maxCells)) {
            return false;
        }
        if (framer.fault() == RecordFramer.FramingFault.NONE && !framer.isEmpty()) {
            parser.next();
        }
        return true;
    }

    public RecordFramer framer() {
        return framer;
    }

    public CsvCells cells() {
        return cells;
    }

    public CsvLine toLine() {
        return new CsvLine(framer.line(), cells.toStrings(CsvLine.MAX_CELL_LENGTH), cells.count());
    }

    /** The record as it was sent, with a line end. */
    public String text() throws IOException {
        StringWriter text = new StringWriter();
        framer.writeTo(text);
        return text.toString();
    }

    private static RuntimeException tooLongForHeap(long line) {
        return new TarnException(
                ErrorCode.TOO_LARGE,
                "The row at line " + line + " is longer than the " + MAX_RECORD_LENGTH + " characters that this node's"
                        + " heap allows a row of CSV. Look for a missing line end, or raise -Xmx in JAVA_OPTS.");
    }

    @Override
    public void close() throws IOException {
        framer.close();
    }
}
