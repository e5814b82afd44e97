package tarn.intake.rows;

import com.fasterxml.jackson.core.io.SerializedString;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tarn.kit.schema.IdentifierRules;

/**
 * A key of a table's rows as it is spelled, at its place among nested objects. Rows mostly repeat their keys in the same
 * order, so each key remembers the one that followed it last time.
 */
public final class JsonKeyNode {

    private final TableRows table;
    private final String spelling;
    private final @Nullable String path;
    private @Nullable Map<String, JsonKeyNode> children;
    private @Nullable JsonKeyNode firstChild;
    private @Nullable JsonKeyNode nextSibling;
    private @Nullable SerializedString encoded;
    private @Nullable ColumnWriter column;

    private JsonKeyNode(TableRows table, String spelling, @Nullable String path) {

        this.table = table;
        this.spelling = spelling;
        this.path = path;
    }

    /** The row itself. */
    public static JsonKeyNode root(TableRows table) {
        return new JsonKeyNode(table, "", null);
    }

    /** The key expected in this object after another, or at its start. */
    public @Nullable JsonKeyNode predictChild(@Nullable JsonKeyNode previous) {
        return previous == null ? firstChild : previous.nextSibling;
    }

    /** The key of this object that has come after another, or at its start. */
    public JsonKeyNode child(@Nullable JsonKeyNode previous, String name) {
        JsonKeyNode key = predictChild(previous);
        if (key != null && key.spelling.equals(name)) {
            return key;
        }
        if (children == null) {
            children = new HashMap<>();
        }
        key = children.get(name);
        if (key == null) {
            key = new JsonKeyNode(table, name, path == null ? name.strip() : path + "_" + name.strip());
            table.pass().countKey(key.name().length());
            children.put(name, key);
        }
        if (TextExcerpt.hasUnpairedSurrogate(name)) {
            table.rejectRow("a key holds half of a surrogate pair");
        } else if (previous == null) {
            firstChild = key;
        } else {
            previous.nextSibling = key;
        }
        return key;
    }

    /** The spelling in the form that the parser compares with its input, without decoding that. */
    public SerializedString encoded() {
        if (encoded == null) {
            encoded = new SerializedString(spelling);
        }
        return encoded;
    }

    /** The column that this key fills. Null, and the row is bad, if the key cannot name one. */
    public @Nullable ColumnWriter column() {
        if (column == null) {
            String columnName = IdentifierRules.column(name());
            if (columnName.isEmpty()) {
                table.rejectRow("a key is empty; give it a name");
            } else {
                column = table.column(columnName, null);
            }
        }
        return column;
    }

    private String name() {
        return Objects.requireNonNull(path);
    }
}
