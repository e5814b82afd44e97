package tarn.api.data;

import java.util.Comparator;
import java.util.Locale;
import java.util.regex.Pattern;

/**
 * One entry of a {@link ColumnHistory}.
 *
 * @param identity the column's, which no rename changes
 * @param value the name, the type or the other identity; empty for the kinds that need none
 */
public record Alteration(ChangeStamp stamp, Kind kind, String identity, String value)
        implements Comparable<Alteration> {
    static final Pattern NAME = Pattern.compile("[\\p{L}\\p{Nd}\\p{Mn}\\p{Mc}_]+");

    private static final Pattern IDENTITY = Pattern.compile(NAME + "(#[1-9][0-9]{0,8})?");
    private static final Comparator<Alteration> ORDER = Comparator.comparing(Alteration::stamp)
            .thenComparing(Alteration::kind)
            .thenComparing(Alteration::identity)
            .thenComparing(Alteration::value);

    /** What happened to the column. */
    public enum Kind {
        NAME,
        /** Another column took its name. A copy of the table that had both has one from then on. */
        JOIN,
        TYPE,
        /** Its companion was dropped. */
        CLEAR,
        DROP
    }

    /**
     * Reads {@link #toString}.
     *
     * @throws IllegalArgumentException if the text is malformed
     */
    static Alteration parse(String text) {
        String[] words = text.split(" ", -1);
        if (words.length < 3 || words.length > 4) {
            throw new IllegalArgumentException("'" + text + "' is not an alteration");
        }
        return new Alteration(
                ChangeStamp.parse(words[0]),
                Kind.valueOf(words[1].toUpperCase(Locale.ROOT)),
                words[2],
                words.length == 3 ? "" : words[3]);
    }

    /** The type that a {@link Kind#TYPE} gives the column. */
    public ColumnType type() {
        return ColumnType.valueOf(value.toUpperCase(Locale.ROOT));
    }

    /** Whether a statement could have made this entry. */
    boolean isWellFormed() {
        return IDENTITY.matcher(identity).matches()
                && !Column.isSystem(identity)
                && !Column.isSystem(value)
                && switch (kind) {
                    case NAME -> isName(value);
                    case JOIN -> IDENTITY.matcher(value).matches();
                    case TYPE -> type() != ColumnType.NUMERIC_TEXT;
                    case CLEAR, DROP -> value.isEmpty();
                };
    }

    static boolean isName(String text) {
        return NAME.matcher(text).matches() && text.equals(text.toLowerCase(Locale.ROOT));
    }

    @Override
    public int compareTo(Alteration other) {
        return ORDER.compare(this, other);
    }

    @Override
    public String toString() {
        return (stamp + " " + kind.name().toLowerCase(Locale.ROOT) + " " + identity + " " + value).strip();
    }
}
