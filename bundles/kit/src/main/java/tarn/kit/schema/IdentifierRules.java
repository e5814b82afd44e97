package tarn.kit.schema;

import java.nio.charset.StandardCharsets;
import java.text.Normalizer;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import tarn.api.command.Caller;
import tarn.api.data.Column;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.kit.Options;

/** The rules for database, table and column names. */
public final class IdentifierRules {
    /** A database's and a table's name together must leave room for the rest of an archived file's name. */
    private static final int MAX_NAME_BYTES = 80;

    private static final List<String> SYSTEM_NAMES =
            Column.SYSTEM.stream().map(Column::name).toList();

    private IdentifierRules() {}

    /** Lower-cases and trims. Letters of any script, with their marks, and digits are kept; the rest become {@code _}. */
    public static String normalise(String raw) {
        if (isNormalised(raw)) {
            return raw;
        }
        StringBuilder name = new StringBuilder(raw.length());
        Normalizer.normalize(raw.strip().toLowerCase(Locale.ROOT), Normalizer.Form.NFC)
                .codePoints()
                .forEach(c -> name.appendCodePoint(isNameCharacter(c) ? c : '_'));
        return name.toString();
    }

    /** The column that a key of a row fills. */
    public static String column(String key) {
        String name = normalise(key);
        return SYSTEM_NAMES.contains(name) ? "source_" + name : name;
    }

    public static String database(String raw) {
        return validate("database", raw);
    }

    public static String table(String raw) {
        return validate("table", raw);
    }

    /** The database that the option {@code dbms} names; empty for all of them. */
    public static Optional<String> databaseFilter(Options options) {
        return options.find("dbms").filter(name -> !name.equals("*")).map(IdentifierRules::database);
    }

    /** The same, but refuses a database that the caller may not use. */
    public static Optional<String> databaseFilter(Options options, Caller caller) {
        return databaseFilter(options).map(caller::checkDatabase);
    }

    /** The table that the option {@code table} names; empty for all of them. */
    public static Optional<String> tableFilter(Options options) {
        return options.find("table").filter(name -> !name.equals("*")).map(IdentifierRules::table);
    }

    private static String validate(String what, String raw) {
        if (raw.contains("/") || raw.contains("\\") || raw.contains("..")) {
            throw badName("The " + what + " name '" + raw + "' holds /, \\ or two dots. Use letters, digits and _.");
        }
        String name = normalise(raw);
        if (name.isEmpty()) {
            throw badName("The " + what + " name is empty. Give it one.");
        }
        if (name.getBytes(StandardCharsets.UTF_8).length > MAX_NAME_BYTES) {
            throw badName("The " + what + " name is longer than " + MAX_NAME_BYTES + " bytes. Shorten it.");
        }
        return name;
    }

    private static TarnException badName(String why) {
        return new TarnException(ErrorCode.BAD_OPTION, why);
    }

    /** A fast path: each request has several names, and most need no change. */
    private static boolean isNormalised(String name) {
        for (int at = 0; at < name.length(); at++) {
            char c = name.charAt(at);
            if (c != '_' && (c < 'a' || c > 'z') && (c < '0' || c > '9')) {
                return false;
            }
        }
        return true;
    }

    private static boolean isNameCharacter(int c) {
        int type = Character.getType(c);
        return Character.isLetterOrDigit(c)
                || type == Character.NON_SPACING_MARK
                || type == Character.COMBINING_SPACING_MARK;
    }
}
