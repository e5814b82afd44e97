package tarn.intake.rows;

import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.columns.time.Timestamps;

/** A column of a table being read: the rules by which a value enters it, widens it or makes its row bad. */
public final class Field {
    /** Text longer than this goes to {@link #putLongText}. */
    public static final int LONG_TEXT = 64 << 10;

    /** Texts up to this long do not count towards the size of their row: the limit on columns bounds them. */
    private static final int SHORT_TEXT = 256;

    private final TableRows table;
    private final String name;
    private final @Nullable ColumnType type;
    private @Nullable Cells cells;
    private @Nullable Ballot ballot;
    private ColumnType vote = ColumnType.TEXT;
    private long lastRow = -1;
    private boolean stored;
    private boolean cameEmpty;
    private boolean timed;
    private boolean clock;

    Field(TableRows table, String name, @Nullable ColumnType type) {
        this.table = table;
        this.name = name;
        this.type = type;
    }

    public String name() {
        return name;
    }

    /** Null until some value has decided it. */
    public @Nullable ColumnType type() {
        return type;
    }

    /** Gives the current row its value. */
    public void put(Kind kind, char[] text, int offset, int length) {
        if (!first() || kind == Kind.NULL || (length == 0 && type != ColumnType.TEXT)) {
            cameEmpty = true;
            return;
        }
        if (type == ColumnType.FLOAT) {
            putFloat(kind, text, offset, length);
        } else if (type == ColumnType.TEXT) {
            putText(text, offset, length);
        } else if (type == ColumnType.TIMESTAMP) {
            putTime(kind, text, offset, length);
        } else if (type == ColumnType.INT) {
            putInteger(kind, text, offset, length);
        } else if (type == ColumnType.NUMERIC_TEXT) {
            putNumericText(kind, text, offset, length);
        } else if (type == ColumnType.BOOL) {
            putBool(kind, text, offset, length);
        } else if (kind == Kind.DECIMAL && !Numbers.finite(text, offset, length)) {
            refuse(text, offset, length, "is not a finite number");
        } else {
            vote(Ballot.voteOf(kind, text, offset, length, table.times()));
        }
    }

    /** Gives the current row a text that is too long to be anything else, or to be worth copying. */
    public void putLongText(String text) {
        if (!first()) {
            return;
        }
        table.countText(TextSize.of(text));
        if (type == ColumnType.TEXT) {
            Dictionary dictionary = cells().dictionary();
            long before = dictionary.bytes();
            setCode(dictionary.code(text), before);
        } else if (type == null || type == ColumnType.NUMERIC_TEXT) {
            vote(ColumnType.TEXT);
        } else {
            refuse(text, "is text, and the column's type is " + type.sqlName());
        }
    }

    /** Gives the current row an array or an object. */
    public void putJson(String json) {
        if (json.length() > LONG_TEXT) {
            putLongText(json);
        } else {
            put(Kind.JSON, json.toCharArray(), 0, json.length());
        }
    }

    /** Gives the current row and those after it the values of a vector of this column's type. */
    void putAll(Vector values, int rows) {
        table.grew(cells().setAll(table.row(), values, rows));
    }

    /** Takes note of what the same column met in another piece of the body. */
    void learnFrom(Field other) {
        cameEmpty |= other.cameEmpty;
    }

    /** Makes the column part of the table even if no row has a value in it. */
    public void keepEvenIfEmpty() {
        stored = true;
    }

    /** Makes the current row bad because of this column's value. */
    public void refuse(char[] text, int offset, int length, String why) {
        refuse(new String(text, offset, Math.min(length, Excerpt.LONGEST + 1)), why);
    }

    private void refuse(String value, String why) {
        table.fail("column '" + name + "': '" + Excerpt.of(value) + "' " + why);
    }

    private boolean first() {
        long row = table.serial();
        if (lastRow == row) {
            table.fail("two keys both become the column '" + name + "'; rename one of them");
            return false;
        }
        lastRow = row;
        return true;
    }

    private void putFloat(Kind kind, char[] text, int offset, int length) {
        if (!numberKind(kind, text, offset, length).number()) {
            putPadded(text, offset, length);
            return;
        }
        double value = Numbers.toDouble(text, offset, length);
        if (Double.isFinite(value)) {
            cells().setDouble(table.row(), value);
        } else {
            refuse(text, offset, length, "is not a finite number");
        }
    }

    private void putInteger(Kind kind, char[] text, int offset, int length) {
        Kind number = numberKind(kind, text, offset, length);
        if (number == Kind.INTEGER && Numbers.fitsLong(text, offset, length)) {
            cells().setLong(table.row(), Numbers.toLong(text, offset, length));
        } else if (!number.number()) {
            putPadded(text, offset, length);
        } else if (Numbers.finite(text, offset, length)) {
            vote(ColumnType.FLOAT);
        } else {
            refuse(text, offset, length, "is not a finite number");
        }
    }

    /** Devices with fixed-width output pad their numbers with spaces. */
    private void putPadded(char[] text, int offset, int length) {
        char[] bare = new String(text, offset, length).strip().toCharArray();
        Kind number = Numbers.classify(bare, 0, bare.length);
        if (!number.number()) {
            refuse(text, offset, length, "is not a number");
        } else if (type == ColumnType.INT) {
            putInteger(number, bare, 0, bare.length);
        } else {
            putFloat(number, bare, 0, bare.length);
        }
    }

    private void putTime(Kind kind, char[] text, int offset, int length) {
        long micros = kind == Kind.TEXT ? table.times().parse(text, offset, length) : Timestamps.INVALID;
        if (micros == Timestamps.INVALID) {
            Kind number = numberKind(kind, text, offset, length);
            if (number == Kind.INTEGER && Numbers.fitsLong(text, offset, length)) {
                micros = Timestamps.fromEpoch(Numbers.toLong(text, offset, length));
            } else if (number.number()) {
                micros = Timestamps.fromEpoch(new String(text, offset, length));
            }
        }
        if (micros == Timestamps.INVALID) {
            String value = new String(text, offset, length);
            refuse(value, Timestamps.whyInvalid(value));
        } else {
            cells().setLong(table.row(), micros);
        }
    }

    private void putBool(Kind kind, char[] text, int offset, int length) {
        String word = kind == Kind.TEXT ? new String(text, offset, length) : "";
        if (kind == Kind.BOOL || word.equalsIgnoreCase("true") || word.equalsIgnoreCase("false")) {
            cells().setLong(table.row(), Character.toLowerCase(text[offset]) == 't' ? 1 : 0);
        } else {
            refuse(text, offset, length, "is neither true nor false");
        }
    }

    private void putNumericText(Kind kind, char[] text, int offset, int length) {
        if (Numbers.classify(text, offset, length).number()) {
            putText(text, offset, length);
        } else if (kind.number()) {
            refuse(text, offset, length, "is not a finite number");
        } else {
            vote(ColumnType.TEXT);
        }
    }

    private void putText(char[] text, int offset, int length) {
        Dictionary dictionary = cells().dictionary();
        long before = dictionary.bytes();
        int code = dictionary.code(text, offset, length);
        if (length > SHORT_TEXT) {
            table.countText(TextSize.of(dictionary.text(code)));
        }
        setCode(code, before);
    }

    private void setCode(int code, long bytesBefore) {
        Cells target = cells();
        table.grew(target.dictionary().bytes() - bytesBefore);
        target.setCode(table.row(), code);
        if (target.dictionary().broken(code)) {
            refuse(target.dictionary().text(code), "holds half of a surrogate pair, which is no character");
        }
    }

    private static Kind numberKind(Kind kind, char[] text, int offset, int length) {
        return kind == Kind.TEXT ? Numbers.classify(text, offset, length) : kind;
    }

    private Cells cells() {
        if (cells == null) {
            cells = new Cells(Objects.requireNonNull(type));
            table.widened();
        }
        return cells;
    }

    /** A vote counts only if its row turns out to be good. */
    private void vote(ColumnType wanted) {
        vote = wanted;
        table.voted(this);
    }

    void countVote() {
        if (ballot == null) {
            ballot = new Ballot();
        }
        ballot.add(vote);
    }

    /** The type to read the rows with next time. */
    @Nullable
    ColumnType settledType() {
        if (ballot == null) {
            return type;
        }
        return type == null ? ballot.winner() : type.widen(ballot.winner());
    }

    void reserve(int rows) {
        if (cells != null) {
            cells.reserve(rows);
        }
    }

    void undo(int row) {
        if (cells != null) {
            cells.undo(row);
        }
    }

    /** Ends a block. Null if no row of it has a value. */
    @Nullable
    Vector finish(int rows) {
        Vector vector = cells == null || cells.isEmpty() ? null : cells.toVector(rows);
        cells = null;
        stored |= vector != null;
        timed |= vector != null && type == ColumnType.TIMESTAMP && !clock;
        return vector;
    }

    /** Notes that some value is the node's clock, and so tells nothing about when its reading was taken. */
    public void stampedOnArrival() {
        clock = true;
    }

    boolean timed() {
        return timed;
    }

    boolean onlyNull() {
        return cameEmpty && !stored;
    }

    boolean stored() {
        return stored;
    }
}
