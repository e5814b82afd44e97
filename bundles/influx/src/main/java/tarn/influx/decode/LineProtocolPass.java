package tarn.influx.decode;

import java.io.IOException;
import java.io.Reader;
import java.io.Writer;
import tarn.api.decode.DecoderInput;
import tarn.api.decode.RowSink;
import tarn.api.decode.SourceText;
import tarn.api.decode.TableWriter;

/** One pass over a body. It is also the source text of the line that it has reached. */
final class LineProtocolPass implements SourceText {
    /** The points from which the number of all is estimated. */
    private static final int SAMPLE_POINTS = 64;

    private final DecoderInput input;
    private final RowSink sink;
    private final LineWindow window;
    private final PointParser parser;
    private final PointWriter writer;
    private int lineStart;
    private int lineEnd;
    private long line = 1;
    private long points;
    private long pointChars;

    LineProtocolPass(DecoderInput input, Reader text, RowSink sink) {
        this.input = input;
        this.sink = sink;
        TimePrecision precision = input.options()
                .find(LineProtocolDecoder.PRECISION)
                .map(TimePrecision::named)
                .orElse(TimePrecision.AUTO);
        this.window = new LineWindow(input, text);
        this.parser = new PointParser(window, precision, input.limits().columns());
        this.writer = new PointWriter(sink);
    }

    void run() throws IOException {
        while (lineStart < window.end() || !window.exhausted()) {
            lineEnd = lineStart < window.end() ? parser.parse(lineStart) : PointParser.INCOMPLETE;
            if (lineEnd == PointParser.INCOMPLETE) {
                window.advance(lineStart, line);
                lineStart = 0;
            } else {
                writeLine();
                line += parser.lineCount();
                lineStart = lineEnd;
            }
        }
    }

    @Override
    public void writeTo(Writer out) throws IOException {
        out.write(window.chars(), lineStart, lineEnd - lineStart);
    }

    private void writeLine() throws IOException {
        String problem = parser.problem();
        if (problem != null) {
            sink.rejectLine(line, problem, this);
        } else if (parser.point().pairCount > 0) {
            TableWriter table = writer.write(window.chars(), parser.point());
            table.endRow(line, this);
            pointChars += lineEnd - lineStart;
            if (++points == SAMPLE_POINTS && writer.sawOneMeasurement()) {
                table.expectRows(input.size() * points / pointChars);
            }
        }
    }
}
