package tarn.intake.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import tarn.intake.rows.Field;
import tarn.intake.rows.Key;
import tarn.intake.rows.Kind;
import tarn.intake.rows.TableRows;
import tarn.intake.rows.TextSize;

/** Reads each object as a row of one table, straight from the parser's buffer into columns. */
final class PlainReader {
    private static final char[] NOTHING = {};

    private final TableRows table;
    private final Key root;
    private final Syntax syntax;

    PlainReader(TableRows table, Syntax syntax) {
        this.table = table;
        this.root = Key.root(table);
        this.syntax = syntax;
    }

    /** Reads the parser's current value to its end. Returns why it is a bad row, or null if it was kept. */
    @Nullable
    String readRow(JsonParser parser) throws IOException {
        if (parser.currentToken() != JsonToken.START_OBJECT) {
            parser.skipChildren();
            table.fail("it is not a JSON object; write it like {\"value\": 1}");
        } else if (!readObject(parser, root)) {
            table.fail("the object is empty");
        }
        return table.endRow();
    }

    /** Returns whether the object had any key. */
    private boolean readObject(JsonParser parser, Key object) throws IOException {
        Key previous = null;
        while (true) {
            Key key = object.expected(previous);
            if (key == null) {
                parser.nextToken();
            } else if (!parser.nextFieldName(key.encoded())) {
                key = null;
            }
            if (key == null) {
                if (parser.currentToken() == JsonToken.END_OBJECT) {
                    return previous != null;
                }
                key = object.child(previous, parser.currentName());
            }
            JsonToken token = parser.nextToken();
            if (token == JsonToken.START_OBJECT) {
                readObject(parser, key);
            } else {
                readValue(parser, token, key.field());
            }
            previous = key;
        }
    }

    private void readValue(JsonParser parser, JsonToken token, @Nullable Field field) throws IOException {
        if (field == null) {
            parser.skipChildren();
        } else if (token == JsonToken.VALUE_NULL) {
            field.put(Kind.NULL, NOTHING, 0, 0);
        } else if (token == JsonToken.START_ARRAY) {
            field.putJson(JsonText.of(parser, syntax));
        } else {
            int length = parser.getTextLength();
            if (length > Field.LONG_TEXT) {
                table.checkRoom(TextSize.of(parser));
                field.putLongText(parser.getText());
            } else {
                field.put(Kind.of(token), parser.getTextCharacters(), parser.getTextOffset(), length);
            }
        }
    }
}
