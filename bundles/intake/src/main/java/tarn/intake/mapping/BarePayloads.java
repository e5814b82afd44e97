package tarn.intake.mapping;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.util.regex.Pattern;
import tarn.api.decode.ValueKind;
import tarn.api.load.BufferedBody;
import tarn.intake.json.JsonParserConfig;
import tarn.intake.json.ValueTooLongException;
import tarn.intake.rows.RowTooLargeException;
import tarn.intake.text.BodyText;

/** Reads payloads that are one value, such as {@code 21.5} or {@code ON}. */
final class BarePayloads {
    private static final Pattern INTEGER = Pattern.compile("-?(0|[1-9]\\d*+)");
    private static final Pattern DECIMAL = Pattern.compile(INTEGER + "(\\.\\d++)?([eE][-+]?\\d++)?");
    private static final String BYTE_ORDER_MARK_BYTES = "\u00ef\u00bb\u00bf";

    private static final int CHUNK_LENGTH = 8 << 10;

    private BarePayloads() {}

    /** Whether a body has content that begins like neither an object nor, unless that counts as one value, an array. */
    static boolean isBare(BufferedBody body, boolean includingArrays) throws IOException {
        try (InputStream bytes = body.open()) {
            int next = bytes.read();
            while (next >= 0 && (next <= ' ' || BYTE_ORDER_MARK_BYTES.indexOf(next) >= 0)) {
                next = bytes.read();
            }
            return next >= 0 && next != '{' && (next != '[' || includingArrays);
        }
    }

    /** Adds the value to the tape and returns its node. What is no JSON value is read as a cell of CSV would be. */
    static int addTo(MessageTape tape, BufferedBody body, JsonParserConfig parserConfig) throws IOException {
        if (body.size() > parserConfig.maxValueLength()) {
            throw new ValueTooLongException();
        }
        // The text is copied several times on its way to the column.
        if (body.size() * Character.BYTES > parserConfig.maxRowBytes()) {
            throw new RowTooLargeException();
        }
        String text = readText(body).strip();
        ValueKind kind = kindOf(text);
        if (text.length() > 1 && text.startsWith("\"") && text.endsWith("\"")) {
            try (JsonParser parser = parserConfig.longValueFactory().createParser(text)) {
                String unquoted = parser.nextTextValue();
                text = parser.nextToken() == null ? unquoted : text;
            } catch (JsonProcessingException notOneString) {
                // The quotes are part of the value.
            }
            kind = ValueKind.TEXT;
        }
        return tape.addValue("value", kind, text.toCharArray(), 0, text.length());
    }

    private static String readText(BufferedBody body) throws IOException {
        StringBuilder text = new StringBuilder((int) body.size());
        char[] chunk = new char[(int) Math.min(body.size(), CHUNK_LENGTH)];
        try (Reader reader = BodyText.open(body)) {
            for (int count = reader.read(chunk); count > 0; count = reader.read(chunk)) {
                text.append(chunk, 0, count);
            }
        }
        return text.toString();
    }

    private static ValueKind kindOf(String text) {
        if (text.equals("null")) {
            return ValueKind.NULL;
        }
        if (text.equals("true") || text.equals("false")) {
            return ValueKind.BOOL;
        }
        if (INTEGER.matcher(text).matches()) {
            return ValueKind.INTEGER;
        }
        return DECIMAL.matcher(text).matches() ? ValueKind.DECIMAL : ValueKind.UNTYPED;
    }
}
