package tarn.intake.decode;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import tarn.api.decode.SourceText;
import tarn.api.decode.TableWriter;
import tarn.api.load.BufferedBody;
import tarn.intake.body.BoundedCountingInputStream;
import tarn.intake.json.JsonParserConfig;
import tarn.intake.json.JsonRowCursor;
import tarn.intake.json.JsonValueWriter;

/** Reads an unmapped body into one table, from its start. Rejected rows are copied as they were sent. */
final class JsonBodyReader implements Closeable {
    private static final int SAMPLE_ROWS = 48;

    private final BufferedBody body;
    private final JsonParserConfig parserConfig;
    private final TableWriter table;
    private final SourceText currentRow = JsonValueWriter.asLine(this::copyRow);
    private final JsonRowDecoder decoder;
    private final BoundedCountingInputStream input;
    private final JsonRowCursor rows;
    private boolean atRow;

    /** A row is rejected only after it has been consumed, so a second cursor follows behind to copy it. */
    private @Nullable JsonRowCursor rejectedRowCursor;

    JsonBodyReader(BufferedBody body, JsonParserConfig parserConfig, TableSink.SinkTable table) throws IOException {
        this.body = body;
        this.parserConfig = parserConfig;
        this.table = table;

        this.decoder = new JsonRowDecoder(table.byRowNumber(), parserConfig);
        this.input = new BoundedCountingInputStream(body.open(), body.size());
        this.rows = parserConfig.open(input);
    }

    /** Reads the remaining rows that begin before an offset. */
    void readBefore(long offset) throws IOException {
        // Asking the parser for its position allocates, so that is put off until its input has passed the offset.
        for (atRow = atRow || rows.next();
                atRow && (input.position() <= offset || rowStart() < offset);
                atRow = rows.next()) {
            decoder.readRow(rows.parser());
            table.endRow(rows.rowNumber(), currentRow);
            if (rows.rowNumber() == SAMPLE_ROWS) {
                table.expectRows(body.size()
                        * SAMPLE_ROWS
                        / Math.max(1, rows.parser().currentLocation().getByteOffset()));
            }
        }
    }

    /** Whether the next row begins at a split point, which proves that the point is a true row boundary. */
    boolean isAt(SplitPoint splitPoint) {
        return atRow && rowStart() == splitPoint.start() && rows.inArray() == splitPoint.inArray();
    }

    /** The current row's byte offset, or -1 if the body is not UTF-8. */
    private long rowStart() {
        return rows.parser().currentTokenLocation().getByteOffset();
    }

    private void copyRow(JsonGenerator out) throws IOException {
        rejectedRowCursor = rejectedRowCursor == null ? parserConfig.open(body.open()) : rejectedRowCursor;
        rejectedRowCursor.skipTo(rows.rowNumber());
        JsonValueWriter.copy(rejectedRowCursor.parser(), out);
    }

    @Override
    public void close() throws IOException {
        try (rows) {
            if (rejectedRowCursor != null) {
                rejectedRowCursor.close();
            }
        }
    }
}
