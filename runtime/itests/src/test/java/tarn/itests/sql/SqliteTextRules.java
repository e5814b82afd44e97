package tarn.itests.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.sqlite.Collation;
import org.sqlite.Function;

/** Teaches SQLite the manual's rules for text: the function {@code number(x)}, and three collations. */
final class SqliteTextRules {
    private static final Pattern NUMBER =
            Pattern.compile(" *(?!\\d+[eE]\\d)[-+]?(\\d+\\.?\\d*|\\.\\d+)([eE][-+]?\\d+)? *");

    /** A collation is called for every comparison of a sort, and the texts are few. */
    private static final Map<String, Boolean> IS_WORD = new ConcurrentHashMap<>();

    private SqliteTextRules() {}

    static void install(Connection sqlite) throws SQLException {
        Function.create(sqlite, "number", new Function() {
            @Override
            protected void xFunc() throws SQLException {
                String text = value_text(0);
                if (text == null || isWord(text)) {
                    result();
                } else {
                    result(Double.parseDouble(text));
                }
            }
        });
        Comparator<String> byBytes = Comparator.comparing(text -> text.getBytes(UTF_8), Arrays::compareUnsigned);
        Comparator<String> withinKind = (a, b) ->
                isWord(a) ? byBytes.compare(a, b) : new BigDecimal(a.strip()).compareTo(new BigDecimal(b.strip()));
        Comparator<String> numbersFirst = Comparator.comparing(SqliteTextRules::isWord);
        addCollation(sqlite, "compared", numbersFirst.thenComparing(withinKind));
        addCollation(sqlite, "sorted", numbersFirst.thenComparing(withinKind).thenComparing(byBytes));
        addCollation(
                sqlite,
                "numbers_greatest",
                numbersFirst.reversed().thenComparing(withinKind).thenComparing(byBytes));
    }

    private static boolean isWord(String text) {
        return IS_WORD.computeIfAbsent(text, key -> !NUMBER.matcher(key).matches());
    }

    private static void addCollation(Connection sqlite, String name, Comparator<String> order) throws SQLException {
        Collation.create(sqlite, name, new Collation() {
            @Override
            protected int xCompare(String left, String right) {
                return order.compare(left, right);
            }
        });
    }
}
