package tarn.intake.mapping;

import java.math.BigDecimal;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;
import tarn.api.decode.ValueKind;
import tarn.columns.time.Timestamps;
import tarn.columns.vector.NumberSpelling;
import tarn.intake.rows.ColumnWriter;
import tarn.intake.text.TextSizeCounter;

/** Holds a value while it is copied from a message to a column. One instance is reused, to avoid allocation. */
final class MutableValue {
    private static final char[] NO_CHARS = {};
    private static final Map<String, String> BOOLEAN_WORDS = Map.of(
            "true", "true", "1", "true", "yes", "true", "on", "true", "false", "false", "0", "false", "no", "false",
            "off", "false");

    /** More than any spelling of a 64-bit whole number needs. */
    private static final int MAX_WHOLE_NUMBER_LENGTH = 64;

    private ValueKind kind = ValueKind.NULL;
    private char[] chars = NO_CHARS;
    private int offset;
    private int length;
    private @Nullable String longText;

    /** Whether it is a time that its format defines, which has no characters. */
    private boolean isTime;

    private boolean isArrivalTime;
    private long micros;

    /** Wraps a string, a number, a boolean or null. */
    static MutableValue of(@Nullable Object constant) {
        MutableValue value = new MutableValue();
        if (constant instanceof Number number) {
            String text = number.toString();
            value.set(text.matches("-?\\d+") ? ValueKind.INTEGER : ValueKind.DECIMAL, text);
        } else if (constant != null) {
            value.set(constant instanceof Boolean ? ValueKind.BOOL : ValueKind.TEXT, constant.toString());
        }
        return value;
    }

    void set(ValueKind newKind, char[] text, int start, int count) {
        kind = newKind;
        chars = text;
        offset = start;
        length = count;
        longText = null;
        isTime = false;
    }

    void set(ValueKind newKind, String text) {
        if (text.length() > TextSizeCounter.LONG_TEXT_LENGTH) {
            set(newKind, NO_CHARS, 0, 0);
            longText = text;
        } else {
            set(newKind, text.toCharArray(), 0, text.length());
        }
    }

    /** Copies a constant. */
    void set(MutableValue other) {
        set(other.kind, other.chars, other.offset, other.length);
        longText = other.longText;
    }

    void setTime(long utcMicros, boolean arrival) {
        set(ValueKind.TEXT, NO_CHARS, 0, 0);
        isTime = true;
        isArrivalTime = arrival;
        micros = utcMicros;
    }

    void clear() {
        set(ValueKind.NULL, NO_CHARS, 0, 0);
    }

    boolean isNull() {
        return kind == ValueKind.NULL || (kind == ValueKind.UNTYPED && isEmpty());
    }

    boolean isEmpty() {
        return length == 0 && longText == null && !isTime;
    }

    String text() {
        if (isTime) {
            return Timestamps.formatUtc(micros);
        }
        return longText == null ? new String(chars, offset, length) : longText;
    }

    void appendTo(ReusableCharBuffer out) {
        if (length > 0) {
            out.append(chars, offset, length);
        } else {
            out.append(text());
        }
    }

    void putInto(ColumnWriter column) {
        if (longText != null) {
            column.putLongText(longText);
        } else if (!isTime) {
            column.put(kind, chars, offset, length);
        } else if (isArrivalTime) {
            column.putArrivalTime();
        } else {
            column.putTime(micros);
        }
    }

    /**
     * Writes the value, respelled if the rule's declared type takes more spellings than a column does. The column
     * decides what becomes of one that does not fit.
     */
    void putInto(ColumnWriter column, @Nullable ColumnType declared) {
        if (!isNull() && length > 0) {
            if (declared == ColumnType.BOOL && kind != ValueKind.BOOL) {
                respellAsBoolean();
            } else if (declared == ColumnType.INT && kind != ValueKind.INTEGER) {
                respellAsInteger();
            }
        }
        putInto(column);
    }

    private void respellAsBoolean() {
        String flag = BOOLEAN_WORDS.get(text().strip().toLowerCase(Locale.ROOT));
        if (flag != null) {
            set(ValueKind.BOOL, flag);
        }
    }

    /** So that 2.0 does not widen a column that was declared as int. */
    private void respellAsInteger() {
        boolean decimal = kind == ValueKind.DECIMAL
                || NumberSpelling.classify(chars, offset, length) == NumberSpelling.NumberForm.DECIMAL;
        if (decimal && length <= MAX_WHOLE_NUMBER_LENGTH) {
            try {
                set(ValueKind.INTEGER, Long.toString(new BigDecimal(chars, offset, length).longValueExact()));
            } catch (ArithmeticException | NumberFormatException notWhole) {
                // It goes to the column as it was sent.
            }
        }
    }
}
