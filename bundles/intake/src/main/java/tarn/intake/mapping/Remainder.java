package tarn.intake.mapping;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonStreamContext;
import com.fasterxml.jackson.core.JsonToken;
import java.io.Closeable;
import java.io.IOException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tarn.api.load.Body;
import tarn.intake.json.RowCursor;
import tarn.intake.json.Syntax;

/**
 * The readings that did not fit on the {@link Tape}. They take a second reading of the body, because the keys that say
 * where they go may follow them in the message.
 */
final class Remainder implements Closeable {
    private final Body body;
    private final Syntax syntax;
    private @Nullable RowCursor messages;
    private @Nullable JsonStreamContext outside;

    Remainder(Body body, Syntax syntax) {
        this.body = body;
        this.syntax = syntax;
    }

    /** Moves to a node of a later message, numbered as on the tape. */
    void seek(long message, int node) throws IOException {
        if (messages == null) {
            messages = syntax.open(body.open());
        }
        messages.skipTo(message);
        JsonParser parser = parser();
        outside = parser.getParsingContext().getParent();
        for (int passed = 0; passed < node; ) {
            JsonToken token = parser.nextToken();
            passed += token.isScalarValue() || token.isStructStart() ? 1 : 0;
        }
    }

    JsonParser parser() {
        return Objects.requireNonNull(messages).parser();
    }

    /** Moves to the next element, once the last has been read. After the final one, moves to the message's end. */
    boolean next() throws IOException {
        JsonParser parser = parser();
        if (parser.nextToken() != JsonToken.END_ARRAY) {
            return true;
        }
        while (!parser.getParsingContext().equals(outside)) {
            parser.nextToken();
        }
        return false;
    }

    @Override
    public void close() throws IOException {
        if (messages != null) {
            messages.close();
        }
    }
}
