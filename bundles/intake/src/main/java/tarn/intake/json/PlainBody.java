package tarn.intake.json;

import com.fasterxml.jackson.core.JsonParser;
import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Schema;
import tarn.api.load.Body;
import tarn.intake.body.CountedInput;
import tarn.intake.refusal.BadRows;
import tarn.intake.rows.TableRows;
import tarn.intake.rows.Target;

/** A body whose rows are being read into one table, from its start. Bad rows are copied as they came. */
public final class PlainBody implements Closeable {
    private static final int SAMPLE_ROWS = 48;

    private final Body body;
    private final Syntax syntax;
    private final TableRows table;
    private final BadRows bad;
    private final PlainReader reader;
    private final CountedInput input;
    private final RowCursor rows;
    private boolean atRow;

    /** A row is known to be bad only once it has been read, so a second cursor follows to copy such rows. */
    private @Nullable RowCursor follower;

    PlainBody(Body body, Syntax syntax, TableRows table, BadRows bad) throws IOException {
        this.body = body;
        this.syntax = syntax;
        this.table = table;
        this.bad = bad;
        this.reader = new PlainReader(table, syntax);
        this.input = new CountedInput(body.open(), body.size());
        this.rows = syntax.open(input);
    }

    /** Reads into a table, whose new columns come in the order and with the types declared, if any are. */
    public static BodyReader into(Target target, Schema declared, Helpers helpers) {
        return (bodies, syntax, pass, bad) -> {
            TableRows table = pass.table(target);
            declared.columns()
                    .forEach(column -> table.field(column.name(), column.type()).keepEvenIfEmpty());
            for (Body body : bodies) {
                Pieces.read(body, syntax, table, bad, helpers);
            }
        };
    }

    /** Reads the further rows that begin before an offset. */
    void readBefore(long offset) throws IOException {
        // Asking the parser for its place makes an object, so that waits until its buffer has come so far.
        for (atRow = atRow || rows.next();
                atRow && (input.position() <= offset || rowStart() < offset);
                atRow = rows.next()) {
            String reason = reader.readRow(rows.parser());
            if (reason != null) {
                setAside(reason);
            }
            if (rows.number() == SAMPLE_ROWS) {
                table.expect(body.size()
                        * SAMPLE_ROWS
                        / Math.max(1, rows.parser().currentLocation().getByteOffset()));
            }
        }
    }

    /** Whether the next row begins at a cut, which proves that the cut lies between rows. */
    boolean isAt(Cut cut) {
        return atRow && rowStart() == cut.start() && rows.inArray() == cut.inArray();
    }

    /** -1 in a body that is not UTF-8. */
    private long rowStart() {
        return rows.parser().currentTokenLocation().getByteOffset();
    }

    private void setAside(String reason) throws IOException {
        follower = follower == null ? syntax.open(body.open()) : follower;
        follower.skipTo(rows.number());
        JsonParser row = follower.parser();
        bad.add(table.target(), "row " + rows.number() + ": " + reason, out -> JsonText.copy(row, out));
    }

    @Override
    public void close() throws IOException {
        try (rows) {
            if (follower != null) {
                follower.close();
            }
        }
    }
}
