package tarn.influx.decode;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.io.StringReader;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import tarn.api.decode.CellWriter;
import tarn.api.decode.DecoderInput;
import tarn.api.decode.InputOptions;
import tarn.api.decode.RowSink;
import tarn.api.decode.SourceText;
import tarn.api.decode.TableWriter;
import tarn.api.decode.ValueKind;
import tarn.api.node.Limits;

/**
 * Keeps what the decoder writes. A row reads {@code table|timestamp@micros|key:KIND:value|…}, and a broken line "bad".
 */
final class RecordingSink implements RowSink {
    static final int MAX_COLUMNS = 5_000;
    static final int MAX_ROW_LENGTH = 3 << 20;
    static final String BAD = "bad";

    final List<String> rows = new ArrayList<>();
    final List<String> sources = new ArrayList<>();
    final List<Long> lines = new ArrayList<>();
    final List<String> reasons = new ArrayList<>();
    private StringJoiner cells = new StringJoiner("|");

    /** The decoder's first buffer is no larger than the size, so a small one makes it refill within lines. */
    private record TextInput(String text, long size, InputOptions options) implements DecoderInput {
        @Override
        public InputStream openBytes() {
            return new ByteArrayInputStream(text.getBytes(UTF_8));
        }

        @Override
        public Reader openText() {
            return new StringReader(text);
        }

        @Override
        public Limits limits() {
            return new Limits(1 << 30, 1 << 24, 64, MAX_COLUMNS, 1_000, 1 << 16);
        }

        @Override
        public int maxRowLength() {
            return MAX_ROW_LENGTH;
        }

        @Override
        public RuntimeException rowTooLong(long line) {
            return new IllegalStateException("too long: " + line);
        }
    }

    static RecordingSink decode(String text) {
        return decode(text, text.length(), Map.of("precision", "ns"));
    }

    static RecordingSink decode(String text, int firstBuffer, Map<String, String> options) {
        RecordingSink sink = new RecordingSink();
        try {
            new LineProtocolDecoder().decode(new TextInput(text, firstBuffer, new InputOptions("line", options)), sink);
        } catch (IOException impossible) {
            throw new UncheckedIOException(impossible);
        }
        return sink;
    }

    @Override
    public TableWriter table() {
        throw new AssertionError("The measurement names the table");
    }

    @Override
    public TableWriter table(String name) {
        return new TableWriter() {
            @Override
            public CellWriter cell(String key) {
                return recordingCell(key);
            }

            @Override
            public void expectRows(long count) {}

            @Override
            public void rejectRow(String reason) {
                throw new AssertionError(reason);
            }

            @Override
            public void endRow(long line, SourceText source) throws IOException {
                add(name + "|" + cells, line, source);
                cells = new StringJoiner("|");
            }
        };
    }

    @Override
    public void setPreamble(SourceText preamble) {
        throw new AssertionError("Each line stands alone");
    }

    @Override
    public void rejectLine(long line, String reason, SourceText source) throws IOException {
        reasons.add(reason);
        add(BAD + cells, line, source);
    }

    @Override
    public void carryOver(String option, String value) {
        throw new AssertionError("Each line stands alone");
    }

    private CellWriter recordingCell(String key) {
        return new CellWriter() {
            @Override
            public void put(ValueKind kind, char[] text, int offset, int length) {
                cells.add(key + ":" + kind + ":" + new String(text, offset, length));
            }

            @Override
            public void putTime(long micros) {
                cells.add(key + "@" + micros);
            }

            @Override
            public void putArrivalTime() {
                cells.add(key + "@now");
            }
        };
    }

    private void add(String row, long line, SourceText source) throws IOException {
        StringWriter copy = new StringWriter();
        source.writeTo(copy);
        rows.add(row);
        lines.add(line);
        sources.add(copy.toString());
    }
}
