package tarn.intake.rows;

import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.decode.CellWriter;
import tarn.api.decode.ValueKind;
import tarn.columns.time.Timestamps;
import tarn.intake.block.ColumnBuffer;
import tarn.intake.text.InterningDictionary;
import tarn.intake.text.TextExcerpt;
import tarn.intake.text.TextSizeCounter;

/**
 * Writes values to one column of a table being parsed. It decides whether a value fits, widens the column's type, or
 * rejects its row.
 */
public final class ColumnWriter implements CellWriter {
    public static final String NOT_A_NUMBER = "is not a number";
    public static final String NOT_A_BOOLEAN = "is neither true nor false";
    private static final String NOT_FINITE = "is not a finite number";

    /**
     * Strings up to this length do not count towards the row's size, because the limit on columns bounds their total.
     */
    private static final int SHORT_TEXT_LENGTH = 256;

    private final TableRows table;
    private final String name;
    private final @Nullable ColumnType type;
    private @Nullable ColumnBuffer buffer;
    private @Nullable TypeInference inference;
    private ColumnType pendingVote = ColumnType.TEXT;
    private long lastRow = -1;
    private boolean stored;
    private boolean sawEmptyValue;
    private boolean hasEventTime;
    private boolean usesArrivalTime;

    ColumnWriter(TableRows table, String name, @Nullable ColumnType type) {
        this.table = table;
        this.name = name;
        this.type = type;
    }

    public String name() {
        return name;
    }

    /** Null until the type is declared or inferred. */
    public @Nullable ColumnType type() {
        return type;
    }

    @Override
    public void putTime(long micros) {
        char[] text = Timestamps.formatUtc(micros).toCharArray();
        put(ValueKind.TEXT, text, 0, text.length);
    }

    @Override
    public void putArrivalTime() {
        putArrivalTime(table.pass().arrivalMicros());
    }

    /** The same, with a time of arrival other than the pass's. */
    public void putArrivalTime(long micros) {
        putTime(micros);
        usesArrivalTime = true;
    }

    /** Sets the current row to a value that does not have the type which a mapping declares. */
    public void putOdd(char[] text, int offset, int length) {
        reject(text, offset, length, "does not have the declared type");
    }

    @Override
    public void put(ValueKind sent, char[] text, int offset, int length) {
        ValueKind kind = sent != ValueKind.UNTYPED
                ? sent
                : length == 0 ? ValueKind.NULL : NumberParser.classify(text, offset, length);
        if (!claimRow() || kind == ValueKind.NULL || (length == 0 && type != ColumnType.TEXT)) {
            sawEmptyValue = true;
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
        } else if (kind == ValueKind.DECIMAL && !NumberParser.isFinite(text, offset, length)) {
            reject(text, offset, length, NOT_FINITE);
        } else {
            voteFor(TypeInference.typeOf(kind, text, offset, length, table.timestamps()));
        }
    }

    /** Sets the current row to a string over {@link TextSizeCounter#LONG_TEXT_LENGTH}, which can only be text. */
    public void putLongText(String text) {
        if (!claimRow()) {
            return;
        }
        table.countText(TextSizeCounter.of(text));
        if (type == ColumnType.TEXT) {
            InterningDictionary dictionary = buffer().dictionary();
            long before = dictionary.bytes();
            setCode(dictionary.intern(text), before);
        } else if (type == null || type == ColumnType.NUMERIC_TEXT) {
            voteFor(ColumnType.TEXT);
        } else {
            reject(text, "is text, and the column's type is " + type.sqlName());
        }
    }

    /** Sets the current row to an array or an object. */
    public void putJson(String json) {
        if (json.length() > TextSizeCounter.LONG_TEXT_LENGTH) {
            putLongText(json);
        } else {
            put(ValueKind.JSON, json.toCharArray(), 0, json.length());
        }
    }

    /** Sets the rows from the current one on to a vector, which must have this column's type. */
    void putAll(Vector values, int rows) {
        table.addBytes(buffer().setAll(table.blockRow(), values, rows));
    }

    /** Merges in what the same column saw in another split of the body. */
    void mergeFrom(ColumnWriter other) {
        sawEmptyValue |= other.sawEmptyValue;
    }

    /** Makes the column part of the table even if no row has a value in it. */
    public void keepEvenIfEmpty() {
        stored = true;
    }

    /** Rejects the current row because of this column's value. */
    public void reject(char[] text, int offset, int length, String reason) {
        reject(new String(text, offset, Math.min(length, TextExcerpt.MAX_LENGTH + 1)), reason);
    }

    private void reject(String value, String reason) {
        table.rejectRow("column '" + name + "': '" + TextExcerpt.of(value) + "' " + reason);
    }

    private boolean claimRow() {
        long row = table.rowsRead();
        if (lastRow == row) {
            table.rejectRow("two keys both become the column '" + name + "'; rename one of them");
            return false;
        }
        lastRow = row;
        return true;
    }

    private void putFloat(ValueKind kind, char[] text, int offset, int length) {
        if (!numberKind(kind, text, offset, length).isNumber()) {
            putPaddedNumber(text, offset, length);
            return;
        }
        double value = NumberParser.toDouble(text, offset, length);
        if (Double.isFinite(value)) {
            buffer().setDouble(table.blockRow(), value);
        } else {
            reject(text, offset, length, NOT_FINITE);
        }
    }

    private void putInteger(ValueKind kind, char[] text, int offset, int length) {
        ValueKind number = numberKind(kind, text, offset, length);
        if (number == ValueKind.INTEGER && NumberParser.fitsLong(text, offset, length)) {
            buffer().setLong(table.blockRow(), NumberParser.toLong(text, offset, length));
        } else if (!number.isNumber()) {
            putPaddedNumber(text, offset, length);
        } else if (NumberParser.isFinite(text, offset, length)) {
            voteFor(ColumnType.FLOAT);
        } else {
            reject(text, offset, length, NOT_FINITE);
        }
    }

    /** Devices with fixed-width output pad their numbers with spaces. */
    private void putPaddedNumber(char[] text, int offset, int length) {
        char[] stripped = new String(text, offset, length).strip().toCharArray();
        ValueKind number = NumberParser.classify(stripped, 0, stripped.length);
        if (!number.isNumber()) {
            reject(text, offset, length, NOT_A_NUMBER);
        } else if (type == ColumnType.INT) {
            putInteger(number, stripped, 0, stripped.length);
        } else {
            putFloat(number, stripped, 0, stripped.length);
        }
    }

    private void putTime(ValueKind kind, char[] text, int offset, int length) {
        long micros = kind == ValueKind.TEXT ? table.timestamps().parse(text, offset, length) : Timestamps.INVALID;
        if (micros == Timestamps.INVALID) {
            ValueKind number = numberKind(kind, text, offset, length);
            if (number == ValueKind.INTEGER && NumberParser.fitsLong(text, offset, length)) {
                micros = Timestamps.fromEpoch(NumberParser.toLong(text, offset, length));
            } else if (number.isNumber()) {
                micros = Timestamps.fromEpoch(new String(text, offset, length));
            }
        }
        if (micros == Timestamps.INVALID) {
            String value = new String(text, offset, length);
            reject(value, Timestamps.whyInvalid(value));
        } else {
            buffer().setLong(table.blockRow(), micros);
        }
    }

    private void putBool(ValueKind kind, char[] text, int offset, int length) {
        String word = kind == ValueKind.TEXT ? new String(text, offset, length) : "";
        if (kind == ValueKind.BOOL || word.equalsIgnoreCase("true") || word.equalsIgnoreCase("false")) {
            buffer().setLong(table.blockRow(), Character.toLowerCase(text[offset]) == 't' ? 1 : 0);
        } else {
            reject(text, offset, length, NOT_A_BOOLEAN);
        }
    }

    private void putNumericText(ValueKind kind, char[] text, int offset, int length) {
        if (NumberParser.classify(text, offset, length).isNumber()) {
            putText(text, offset, length);
        } else if (kind.isNumber()) {
            reject(text, offset, length, NOT_FINITE);
        } else {
            voteFor(ColumnType.TEXT);
        }
    }

    private void putText(char[] text, int offset, int length) {
        InterningDictionary dictionary = buffer().dictionary();
        long before = dictionary.bytes();
        int code = dictionary.intern(text, offset, length);
        if (length > SHORT_TEXT_LENGTH) {
            table.countText(TextSizeCounter.of(dictionary.text(code)));
        }
        setCode(code, before);
    }

    private void setCode(int code, long bytesBefore) {
        ColumnBuffer buffer = buffer();
        table.addBytes(buffer.dictionary().bytes() - bytesBefore);
        buffer.setCode(table.blockRow(), code);
        if (buffer.dictionary().hasUnpairedSurrogate(code)) {
            reject(buffer.dictionary().text(code), "holds half of a surrogate pair, which is not a valid character");
        }
    }

    private static ValueKind numberKind(ValueKind kind, char[] text, int offset, int length) {
        return kind == ValueKind.TEXT ? NumberParser.classify(text, offset, length) : kind;
    }

    private ColumnBuffer buffer() {
        if (buffer == null) {
            buffer = new ColumnBuffer(Objects.requireNonNull(type));
            table.columnAdded();
        }
        return buffer;
    }

    /** Votes for a type. The vote counts only if the row is accepted. */
    private void voteFor(ColumnType wanted) {
        pendingVote = wanted;
        table.addVoter(this);
    }

    void commitVote() {
        if (inference == null) {
            inference = new TypeInference();
        }
        inference.add(pendingVote);
    }

    /** The column's type for the next pass. */
    @Nullable
    ColumnType nextPassType() {
        if (inference == null) {
            return type;
        }
        return type == null ? inference.inferredType() : type.widen(inference.inferredType());
    }

    void reserve(int rows) {
        if (buffer != null) {
            buffer.reserve(rows);
        }
    }

    void discardRow(int row) {
        if (buffer != null) {
            buffer.discardRow(row);
        }
    }

    /** Finishes a block and returns its values, or null if no row has one. */
    @Nullable
    Vector finishBlock(int rows) {
        Vector vector = buffer == null || buffer.isEmpty() ? null : buffer.toVector(rows);
        buffer = null;
        stored |= vector != null;
        hasEventTime |= vector != null && type == ColumnType.TIMESTAMP && !usesArrivalTime;
        return vector;
    }

    boolean hasEventTime() {
        return hasEventTime;
    }

    boolean usesArrivalTime() {
        return usesArrivalTime;
    }

    boolean hasOnlyNulls() {
        return sawEmptyValue && !stored;
    }

    boolean isStored() {
        return stored;
    }
}
