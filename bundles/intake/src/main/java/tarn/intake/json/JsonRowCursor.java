package tarn.intake.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.Closeable;
import java.io.IOException;

/** Steps through a body's rows: its top-level values, and the elements of its top-level arrays. */
public final class JsonRowCursor implements Closeable {
    private final JsonParser parser;
    private boolean inArray;
    private long rowNumber;

    JsonRowCursor(JsonParser parser) {
        this.parser = parser;
    }

    /** Moves to the first token of the next row. The current row must have been read to its end. */
    public boolean next() throws IOException {
        while (true) {
            JsonToken token = parser.nextToken();
            if (token == null) {
                return false;
            }
            if (token == JsonToken.END_ARRAY || (token == JsonToken.START_ARRAY && !inArray)) {
                inArray = !inArray;
            } else {
                rowNumber++;
                return true;
            }
        }
    }

    /** Skips forward to the row with this number. */
    public void skipTo(long row) throws IOException {
        while (next() && rowNumber < row) {
            parser.skipChildren();
        }
    }

    /** Whether the current row is an element of an array. */
    public boolean inArray() {
        return inArray;
    }

    public JsonParser parser() {
        return parser;
    }

    /** The current row's number, from 1. */
    public long rowNumber() {
        return rowNumber;
    }

    @Override
    public void close() throws IOException {
        parser.close();
    }
}
