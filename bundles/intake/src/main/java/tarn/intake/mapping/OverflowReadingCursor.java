package tarn.intake.mapping;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonStreamContext;
import com.fasterxml.jackson.core.JsonToken;
import java.io.Closeable;
import java.io.IOException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tarn.api.load.BufferedBody;
import tarn.intake.json.JsonParserConfig;
import tarn.intake.json.JsonRowCursor;

/**
 * Steps through the readings that did not fit on the {@link MessageTape}. It parses the body a second time, because the
 * keys that name their table may come after them in the message.
 */
final class OverflowReadingCursor implements Closeable {
    private final BufferedBody body;
    private final JsonParserConfig parserConfig;
    private @Nullable JsonRowCursor messages;
    private @Nullable JsonStreamContext enclosingContext;

    OverflowReadingCursor(BufferedBody body, JsonParserConfig parserConfig) {
        this.body = body;
        this.parserConfig = parserConfig;
    }

    /** Moves to a node of a later message, numbered as on the tape. */
    void seek(long message, int node) throws IOException {
        if (messages == null) {
            messages = parserConfig.open(body.open());
        }
        messages.skipTo(message);
        JsonParser parser = parser();
        enclosingContext = parser.getParsingContext().getParent();
        for (int passed = 0; passed < node; ) {
            JsonToken token = parser.nextToken();
            passed += token.isScalarValue() || token.isStructStart() ? 1 : 0;
        }
    }

    JsonParser parser() {
        return Objects.requireNonNull(messages).parser();
    }

    /**
     * Moves to the next element, after the current one has been read. At the list's end, skips to the message's end.
     */
    boolean next() throws IOException {
        JsonParser parser = parser();
        if (parser.nextToken() != JsonToken.END_ARRAY) {
            return true;
        }
        while (!parser.getParsingContext().equals(enclosingContext)) {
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
