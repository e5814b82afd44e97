package tarn.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.io.StringReader;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import tarn.api.decode.CellWriter;
import tarn.api.decode.DecoderInput;
import tarn.api.decode.InputOptions;
import tarn.api.decode.RowSink;
import tarn.api.decode.SourceText;
import tarn.api.decode.TableWriter;
import tarn.api.decode.ValueKind;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.node.Limits;

/** What the decoder writes for some text. Empty cells are left out. */
final class DecodedFile implements RowSink, TableWriter {
    static final int MAX_ROW_LENGTH = 200_000;

    final List<Map<String, String>> rows = new ArrayList<>();
    final List<String> badLines = new ArrayList<>();
    final StringWriter badText = new StringWriter();
    final Map<String, String> carried = new HashMap<>();
    String preamble = "";

    private Map<String, String> row = new LinkedHashMap<>();
    private String rejection = "";

    /** Options are written as {@code name=value}. */
    static DecodedFile of(String text, String... options) {
        DecodedFile file = new DecodedFile();
        try {
            new CsvDecoder().decode(input(text, options), file);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        return file;
    }

    static DecoderInput input(String text, String... options) {
        Map<String, String> values = new HashMap<>();
        for (String option : options) {
            values.put(option.substring(0, option.indexOf('=')), option.substring(option.indexOf('=') + 1));
        }
        return new TextInput(text, new InputOptions("csv", values), new Limits(1 << 28, 1 << 24, 64, 1_500, 100, 100));
    }

    private record TextInput(String text, InputOptions options, Limits limits) implements DecoderInput {
        @Override
        public long size() {
            return text.length();
        }

        @Override
        public InputStream openBytes() {
            return new ByteArrayInputStream(text.getBytes(UTF_8));
        }

        @Override
        public Reader openText() {
            return new StringReader(text);
        }

        @Override
        public int maxRowLength() {
            return MAX_ROW_LENGTH;
        }

        @Override
        public RuntimeException rowTooLong(long line) {
            return new TarnException(ErrorCode.TOO_LARGE, "Line " + line + " is too long.");
        }
    }

    @Override
    public TableWriter table() {
        return this;
    }

    @Override
    public TableWriter table(String name) {
        throw new AssertionError("CSV names no table.");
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
    public void rejectLine(long line, String reason, SourceText source) throws IOException {
        badLines.add(line + ": " + reason);
        source.writeTo(badText);
    }

    @Override
    public void carryOver(String option, String value) {
        carried.put(option, value);
    }

    @Override
    public CellWriter cell(String key) {
        return new CellWriter() {
            @Override
            public void put(ValueKind kind, char[] text, int offset, int length) {
                if (length > 0 && row.put(key, new String(text, offset, length)) != null) {
                    throw new AssertionError("Two values for " + key);
                }
            }

            @Override
            public void putTime(long micros) {
                throw new AssertionError("CSV defines no time.");
            }

            @Override
            public void putArrivalTime() {
                throw new AssertionError("CSV defines no time.");
            }
        };
    }

    @Override
    public void expectRows(long count) {
        // A list grows by itself.
    }

    @Override
    public void rejectRow(String reason) {
        rejection = reason;
    }

    @Override
    public void endRow(long line, SourceText source) throws IOException {
        if (rejection.isEmpty()) {
            rows.add(row);
        } else {
            rejectLine(line, rejection, source);
        }
        rejection = "";
        row = new LinkedHashMap<>();
    }
}
