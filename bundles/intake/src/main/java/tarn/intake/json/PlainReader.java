package tarn.intake.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Schema;
import tarn.api.load.Body;
import tarn.intake.refusal.BadRows;
import tarn.intake.rows.Field;
import tarn.intake.rows.Key;
import tarn.intake.rows.Kind;
import tarn.intake.rows.Pass;
import tarn.intake.rows.TableRows;
import tarn.intake.rows.Target;

/** Reads each object as a row of one table, straight from the parser's buffer into columns. */
public final class PlainReader {
    private static final char[] NOTHING = {};

    private final TableRows table;
    private final Key root;
    private final Syntax syntax;

    private PlainReader(Pass pass, TableRows table, Syntax syntax) {
        this.table = table;
        this.root = Key.root(pass, table);
        this.syntax = syntax;
    }

    /** Reads into a table, whose new columns come in the order and with the types declared, if any are. */
    public static BodyReader into(Target target, Schema declared) {
        return (bodies, syntax, pass, bad) -> {
            TableRows table = pass.table(target);
            declared.columns()
                    .forEach(column -> table.field(column.name(), column.type()).keepEvenIfEmpty());
            PlainReader reader = new PlainReader(pass, table, syntax);
            for (Body body : bodies) {
                reader.read(body, bad);
            }
        };
    }

    private void read(Body body, BadRows bad) throws IOException {
        // A row is known to be bad only once it has been read, so a second cursor follows to copy such rows.
        RowCursor follower = null;
        try (RowCursor rows = syntax.open(body.open())) {
            while (rows.next()) {
                String reason = readRow(rows.parser());
                if (reason != null) {
                    follower = follower == null ? syntax.open(body.open()) : follower;
                    follower.skipTo(rows.number());
                    JsonParser row = follower.parser();
                    bad.add(table.target(), "row " + rows.number() + ": " + reason, out -> JsonText.copy(row, out));
                }
            }
        } finally {
            if (follower != null) {
                follower.close();
            }
        }
    }

    private @Nullable String readRow(JsonParser parser) throws IOException {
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
            field.putJson(JsonText.of(parser, syntax.longestValue()));
        } else {
            int length = parser.getTextLength();
            if (length > Field.LONG_TEXT) {
                field.putLongText(parser.getText());
            } else {
                field.put(Kind.of(token), parser.getTextCharacters(), parser.getTextOffset(), length);
            }
        }
    }
}
