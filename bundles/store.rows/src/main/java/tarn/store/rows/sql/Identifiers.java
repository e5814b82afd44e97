package tarn.store.rows.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import tarn.kit.Digests;

/** The names that tables, columns and indexes have in the database. Tarn's own contain a $, which no user's table can. */
public final class Identifiers {
    /** PostgreSQL silently cuts a longer name, which would make two alike. */
    private static final int MOST_BYTES = 63;

    private static final int HASH_DIGITS = 12;
    private static final Set<String> RESERVED = Set.of("tableoid", "xmin", "cmin", "xmax", "cmax", "ctid");

    private Identifiers() {}

    /** The name itself wherever both databases allow it; otherwise its beginning, a $ and a hash. */
    public static String stored(String name) {
        if (name.startsWith("sqlite_")) {
            return stored("$" + name);
        }
        if (RESERVED.contains(name)) {
            return name + "$";
        }
        if (name.getBytes(UTF_8).length <= MOST_BYTES && name.chars().noneMatch(Identifiers::isAwkward)) {
            return name;
        }
        StringBuilder beginning = new StringBuilder();
        int bytes = 0;
        for (int letter : name.codePoints().filter(letter -> !isAwkward(letter)).toArray()) {
            bytes += Character.toString(letter).getBytes(UTF_8).length;
            if (bytes >= MOST_BYTES - HASH_DIGITS) {
                break;
            }
            beginning.appendCodePoint(letter);
        }
        return beginning + "$" + Digests.of(name).substring(0, HASH_DIGITS);
    }

    /** A name as it is stored, in quotes. */
    public static String of(String name) {
        return quote(stored(name));
    }

    public static String quote(String stored) {
        return '"' + stored.replace("\"", "\"\"") + '"';
    }

    /** The quoted name of the index on a column of a table. */
    public static String index(String storedTable, String column) {
        return of(storedTable + "$by$" + column);
    }

    public static String list(List<String> names) {
        return names.stream().map(Identifiers::of).collect(Collectors.joining(", "));
    }

    /** No name may hold NUL, and SQLite takes capitals for small letters. */
    private static boolean isAwkward(int letter) {
        return letter == 0 || (letter >= 'A' && letter <= 'Z');
    }
}
