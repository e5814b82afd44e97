package tarn.intake.decode;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import tarn.api.decode.ValueKind;
import tarn.intake.json.JsonParserConfig;
import tarn.intake.json.JsonValueKinds;
import tarn.intake.json.JsonValueWriter;
import tarn.intake.rows.ColumnWriter;
import tarn.intake.rows.JsonKeyNode;
import tarn.intake.rows.TableRows;
import tarn.intake.text.TextSizeCounter;

/** Decodes each JSON object as a row of one table, straight from the parser's buffer into columns. */
final class JsonRowDecoder {
    private static final char[] NO_CHARS = {};

    private final TableRows table;
    private final JsonKeyNode root;
    private final JsonParserConfig parserConfig;

    JsonRowDecoder(TableRows table, JsonParserConfig parserConfig) {
        this.table = table;
        this.root = JsonKeyNode.root(table);
        this.parserConfig = parserConfig;
    }

    /** Reads the parser's current value to its end, into the current row. The caller ends the row. */
    void readRow(JsonParser parser) throws IOException {
        if (parser.currentToken() != JsonToken.START_OBJECT) {
            parser.skipChildren();
            table.rejectNonObject();
        } else if (!readObject(parser, root)) {
            table.rejectRow("the object is empty");
        }
    }

    /** Returns whether the object had any key. */
    private boolean readObject(JsonParser parser, JsonKeyNode object) throws IOException {
        JsonKeyNode previous = null;
        while (true) {
            JsonKeyNode key = object.predictChild(previous);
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
                readValue(parser, token, key.column());
            }
            previous = key;
        }
    }

    private void readValue(JsonParser parser, JsonToken token, @Nullable ColumnWriter column) throws IOException {
        if (column == null) {
            parser.skipChildren();
        } else if (token == JsonToken.VALUE_NULL) {
            column.put(ValueKind.NULL, NO_CHARS, 0, 0);
        } else if (token == JsonToken.START_ARRAY) {
            column.putJson(JsonValueWriter.toText(parser, parserConfig));
        } else {
            int length = parser.getTextLength();
            if (length > TextSizeCounter.LONG_TEXT_LENGTH) {
                table.checkRowSize(TextSizeCounter.of(parser));
                column.putLongText(parser.getText());
            } else {
                column.put(JsonValueKinds.of(token), parser.getTextCharacters(), parser.getTextOffset(), length);
            }
        }
    }
}
