package tarn.intake.rows;

import com.fasterxml.jackson.core.io.SerializedString;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tarn.kit.Names;

/**
 * A key of a table's rows as it is spelled, at its place among nested objects. Rows mostly repeat their keys in the same
 * order, so each key remembers the one that followed it last time.
 */
public final class Key {

    private final TableRows table;
    private final String spelling;
    private final @Nullable String path;
    private @Nullable Map<String, Key> children;
    private @Nullable Key first;
    private @Nullable Key next;
    private @Nullable SerializedString encoded;
    private @Nullable Field field;

    private Key(TableRows table, String spelling, @Nullable String path) {

        this.table = table;
        this.spelling = spelling;
        this.path = path;
    }

    /** The row itself. */
    public static Key root(TableRows table) {
        return new Key(table, "", null);
    }

    /** The key expected in this object after another, or at its start. */
    public @Nullable Key expected(@Nullable Key previous) {
        return previous == null ? first : previous.next;
    }

    /** The key of this object that has come after another, or at its start. */
    public Key child(@Nullable Key previous, String name) {
        Key key = expected(previous);
        if (key != null && key.spelling.equals(name)) {
            return key;
        }
        if (children == null) {
            children = new HashMap<>();
        }
        key = children.get(name);
        if (key == null) {
            key = new Key(table, name, path == null ? name.strip() : path + "_" + name.strip());
            table.pass().countKey(key.name().length());
            children.put(name, key);
        }
        if (Excerpt.broken(name)) {
            table.fail("a key holds half of a surrogate pair");
        } else if (previous == null) {
            first = key;
        } else {
            previous.next = key;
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
    public @Nullable Field field() {
        if (field == null) {
            String column = Names.column(name());
            if (column.isEmpty()) {
                table.fail("a key is empty; give it a name");
            } else {
                field = table.field(column, null);
            }
        }
        return field;
    }

    private String name() {
        return Objects.requireNonNull(path);
    }
}
