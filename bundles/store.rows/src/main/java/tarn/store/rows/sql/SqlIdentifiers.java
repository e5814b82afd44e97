package tarn.store.rows.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import tarn.kit.io.ContentHash;

/**
 * Maps the names of tables, columns and indexes to their names in the database. Tarn's internal names contain a $,
 * which a user's table name cannot.
 */
public final class SqlIdentifiers {
    /** PostgreSQL silently truncates a longer name, which could make two names collide. */
    private static final int MAX_BYTES = 63;

    private static final int HASH_DIGITS = 12;
    private static final Set<String> RESERVED = Set.of("tableoid", "xmin", "cmin", "xmax", "cmax", "ctid");

    /** Takes the place of a column in the name of the index on the primary key. */
    public static final String KEY_INDEX = "$key";

    /** The same for PostgreSQL's B-tree on the row ids of a table with a primary key. */
    public static final String KEYED_ROW_ID_INDEX = "$row_id";

    private SqlIdentifiers() {}

    /** The name itself if both databases allow it; otherwise a prefix of it, a $ and a hash. */
    public static String storedName(String name) {
        if (name.startsWith("sqlite_")) {
            return storedName("$" + name);
        }
        if (RESERVED.contains(name)) {
            return name + "$";
        }
        if (name.getBytes(UTF_8).length <= MAX_BYTES && name.chars().noneMatch(SqlIdentifiers::needsHashing)) {
            return name;
        }
        StringBuilder prefix = new StringBuilder();
        int bytes = 0;
        for (int codePoint :
                name.codePoints().filter(codePoint -> !needsHashing(codePoint)).toArray()) {
            bytes += Character.toString(codePoint).getBytes(UTF_8).length;
            if (bytes >= MAX_BYTES - HASH_DIGITS) {
                break;
            }
            prefix.appendCodePoint(codePoint);
        }
        return prefix + "$" + ContentHash.of(name).substring(0, HASH_DIGITS);
    }

    /** A name as it is stored, in quotes. */
    public static String quotedName(String name) {
        return quote(storedName(name));
    }

    public static String quote(String stored) {
        return '"' + stored.replace("\"", "\"\"") + '"';
    }

    /** The quoted name of the index on a column of a table. */
    public static String indexName(String storedTable, String column) {
        return quotedName(storedTable + "$by$" + column);
    }

    public static String quotedList(List<String> names) {
        return names.stream().map(SqlIdentifiers::quotedName).collect(Collectors.joining(", "));
    }

    /** No name may contain NUL, and SQLite ignores the case of ASCII letters. */
    private static boolean needsHashing(int codePoint) {
        return codePoint == 0 || (codePoint >= 'A' && codePoint <= 'Z');
    }
}
