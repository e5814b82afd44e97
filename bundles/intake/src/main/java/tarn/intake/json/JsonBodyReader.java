package tarn.intake.json;

import com.fasterxml.jackson.core.JsonParser;
import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Schema;
import tarn.api.load.BufferedBody;
import tarn.intake.body.BoundedCountingInputStream;
import tarn.intake.refusal.RejectedRows;
import tarn.intake.rows.TableRows;
import tarn.intake.rows.TargetTable;

/** A body whose rows are being read into one table, from its start. Bad rows are copied as they came. */
public final class JsonBodyReader implements Closeable {
    private static final int SAMPLE_ROWS = 48;

    private final BufferedBody body;
    private final JsonParserConfig parserConfig;
    private final TableRows table;
    private final RejectedRows rejected;
    private final JsonRowDecoder decoder;
    private final BoundedCountingInputStream input;
    private final JsonRowCursor rows;
    private boolean atRow;

    /** A row is known to be bad only once it has been read, so a second cursor follows to copy such rows. */
    private @Nullable JsonRowCursor rejectedRowCursor;

    JsonBodyReader(BufferedBody body, JsonParserConfig parserConfig, TableRows table, RejectedRows rejected)
            throws IOException {
        this.body = body;
        this.parserConfig = parserConfig;
        this.table = table;
        this.rejected = rejected;
        this.decoder = new JsonRowDecoder(table, parserConfig);
        this.input = new BoundedCountingInputStream(body.open(), body.size());
        this.rows = parserConfig.open(input);
    }

    /** Reads into a table, whose new columns come in the order and with the types declared, if any are. */
    public static BodyReader into(TargetTable target, Schema declared, ParserThreads parserThreads) {
        return (bodies, parserConfig, pass, rejected) -> {
            TableRows table = pass.table(target);
            declared.columns()
                    .forEach(
                            column -> table.column(column.name(), column.type()).keepEvenIfEmpty());
            for (BufferedBody body : bodies) {
                ParallelJsonReader.read(body, parserConfig, table, rejected, parserThreads);
            }
        };
    }

    /** Reads the further rows that begin before an offset. */
    void readBefore(long offset) throws IOException {
        // Asking the parser for its place makes an object, so that waits until its buffer has come so far.
        for (atRow = atRow || rows.next();
                atRow && (input.position() <= offset || rowStart() < offset);
                atRow = rows.next()) {
            String reason = decoder.readRow(rows.parser());
            if (reason != null) {
                rejectRow(reason);
            }
            if (rows.rowNumber() == SAMPLE_ROWS) {
                table.expectRows(body.size()
                        * SAMPLE_ROWS
                        / Math.max(1, rows.parser().currentLocation().getByteOffset()));
            }
        }
    }

    /** Whether the next row begins at a cut, which proves that the cut lies between rows. */
    boolean isAt(SplitPoint splitPoint) {
        return atRow && rowStart() == splitPoint.start() && rows.inArray() == splitPoint.inArray();
    }

    /** -1 in a body that is not UTF-8. */
    private long rowStart() {
        return rows.parser().currentTokenLocation().getByteOffset();
    }

    private void rejectRow(String reason) throws IOException {
        rejectedRowCursor = rejectedRowCursor == null ? parserConfig.open(body.open()) : rejectedRowCursor;
        rejectedRowCursor.skipTo(rows.rowNumber());
        JsonParser row = rejectedRowCursor.parser();
        rejected.add(table.target(), "row " + rows.rowNumber() + ": " + reason, out -> JsonValueWriter.copy(row, out));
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
