package tarn.intake.append;

import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;
import tarn.api.decode.CellWriter;
import tarn.api.decode.RowSink;
import tarn.api.decode.SourceText;
import tarn.api.decode.TableWriter;
import tarn.api.decode.ValueKind;

/** A sink that keeps no value, only the shape of what a decoder finds. */
final class StructureOnlySink implements RowSink, TableWriter, CellWriter {
    private final Map<String, String> options = new HashMap<>();
    private String preamble = "";
    private long rows;
    private long badLines;
    private long openLine;
    private int keys;
    private int values;
    private boolean lastRowIsFull;
    private boolean unreadable;

    String preamble() {
        return preamble;
    }

    Map<String, String> options() {
        return options;
    }

    /** Whether there is nothing to load and nothing to report. */
    boolean isEmpty() {
        return rows + badLines == 0 && !unreadable;
    }

    boolean isSound() {
        return rows > 0 && badLines == 0 && !unreadable;
    }

    /** Whether it is sound, and its last row has a cell for every key. */
    boolean isFull() {
        return isSound() && lastRowIsFull;
    }

    /** Where the row begins that the text ends in the middle of; 0 if there is none. */
    long openLine() {
        return openLine;
    }

    void markUnreadable() {
        unreadable = true;
    }

    @Override
    public void setPreamble(SourceText source) {
        StringWriter text = new StringWriter();
        try {
            source.writeTo(text);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        preamble = text.toString();
    }

    @Override
    public void rejectLine(long line, String reason, SourceText source) {
        badLines++;
    }

    @Override
    public void endsInsideRow(long line) {
        openLine = openLine == 0 ? line : openLine;
    }

    @Override
    public void endRow(long line, SourceText source) {
        rows++;
        lastRowIsFull = values >= keys;
        values = 0;
    }

    @Override
    public TableWriter table() {
        return this;
    }

    @Override
    public TableWriter table(String name) {
        return this;
    }

    @Override
    public CellWriter cell(String key) {
        keys++;
        return this;
    }

    @Override
    public void put(ValueKind kind, char[] text, int offset, int length) {
        values++;
    }

    @Override
    public void putTime(long micros) {
        values++;
    }

    @Override
    public void putArrivalTime() {
        values++;
    }

    @Override
    public void rejectRow(String reason) {
        badLines++;
    }

    @Override
    public void carryOver(String option, String value) {
        options.put(option, value);
    }

    @Override
    public void expectRows(long count) {
        // No row is kept.
    }
}
