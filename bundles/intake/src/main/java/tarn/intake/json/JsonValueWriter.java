package tarn.intake.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.io.JsonStringEncoder;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import tarn.api.decode.SourceText;
import tarn.intake.text.TextSizeCounter;

/** Writes parsed JSON values compactly, keeping the original spelling of numbers. */
public final class JsonValueWriter {
    private static final JsonFactory FACTORY = JsonFactory.builder()
            .disable(StreamWriteFeature.AUTO_CLOSE_TARGET)
            .build()
            .setRootValueSeparator(null);

    private JsonValueWriter() {}

    /** A generator that puts nothing between values, and leaves the stream open. */
    public static JsonGenerator newGenerator(OutputStream out) throws IOException {
        return FACTORY.createGenerator(new OutputStreamWriter(out, UTF_8));
    }

    /** A value as one line of JSON lines. */
    public static SourceText asLine(JsonWritable value) {
        return out -> {
            JsonGenerator generator = FACTORY.createGenerator(out);
            value.writeTo(generator);
            generator.close();
            out.write('\n');
        };
    }

    /** Reads the parser's current value to its end, and returns it as JSON text. */
    public static String toText(JsonParser parser, JsonParserConfig parserConfig) throws IOException {
        return toText(generator -> copy(parser, generator), parserConfig);
    }

    /** Returns a value as JSON text, within the parser's limits. */
    public static String toText(JsonWritable value, JsonParserConfig parserConfig) throws IOException {
        BoundedTextWriter text = new BoundedTextWriter(parserConfig);
        JsonGenerator generator = FACTORY.createGenerator(text);
        // Not closed after a failure, because closing would flush and throw again.
        value.writeTo(generator);
        generator.close();
        return text.finish();
    }

    /** Copies the parser's current value, which it reads to its end. */
    public static void copy(JsonParser parser, JsonGenerator generator) throws IOException {
        for (int depth = copyToken(parser, generator); depth > 0; depth += copyToken(parser, generator)) {
            parser.nextToken();
        }
    }

    private static int copyToken(JsonParser parser, JsonGenerator generator) throws IOException {
        JsonToken token = parser.currentToken();
        if (token.isNumeric()) {
            generator.writeNumber(parser.getTextCharacters(), parser.getTextOffset(), parser.getTextLength());
        } else if (token == JsonToken.VALUE_STRING && parser.getTextLength() > TextSizeCounter.LONG_TEXT_LENGTH) {
            generator.writeRawValue("\"");
            parser.getText(new JsonEscapingWriter(generator));
            generator.writeRaw('"');
        } else {
            generator.copyCurrentEvent(parser);
        }
        return token.isStructStart() ? 1 : token.isStructEnd() ? -1 : 0;
    }

    /** Escapes a long string in the segments that the parser holds, because joining them would double its memory. */
    private static final class JsonEscapingWriter extends Writer {
        private final JsonGenerator generator;

        JsonEscapingWriter(JsonGenerator generator) {
            this.generator = generator;
        }

        @Override
        public void write(char[] segment, int offset, int length) throws IOException {
            char[] escaped = JsonStringEncoder.getInstance().quoteAsString(new String(segment, offset, length));
            generator.writeRaw(escaped, 0, escaped.length);
        }

        @Override
        public void flush() {
            // The generator's owner flushes it.
        }

        @Override
        public void close() {
            // The generator's owner closes it.
        }
    }
}
