package tarn.intake.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.Closeable;
import java.io.IOException;

/** Steps through a body's rows: its top-level values, and the elements of its top-level arrays. */
public final class RowCursor implements Closeable {
    private final JsonParser parser;
    private boolean inArray;
    private long number;

    RowCursor(JsonParser parser) {
        this.parser = parser;
    }

    /** Moves to the first token of the next row, once the last has been read to its end. */
    public boolean next() throws IOException {
        while (true) {
            JsonToken token = parser.nextToken();
            if (token == null) {
                return false;
            }
            if (token == JsonToken.END_ARRAY || (token == JsonToken.START_ARRAY && !inArray)) {
                inArray = !inArray;
            } else {
                number++;
                return true;
            }
        }
    }

    /** Moves on to a later row. */
    public void skipTo(long row) throws IOException {
        while (next() && number < row) {
            parser.skipChildren();
        }
    }

    /** Whether the current row is an element of an array. */
    boolean inArray() {
        return inArray;
    }

    public JsonParser parser() {
        return parser;
    }

    /** The current row's number, from 1. */
    public long number() {
        return number;
    }

    @Override
    public void close() throws IOException {
        parser.close();
    }
}
