package tarn.intake.mapping;

import java.math.BigDecimal;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;
import tarn.api.decode.ValueKind;
import tarn.intake.rows.ColumnWriter;
import tarn.intake.rows.NumberParser;
import tarn.intake.text.TextSizeCounter;

/** Holds a value while it is copied from a message to a column. One instance is reused, to avoid allocation. */
final class MutableValue {
    private static final char[] NO_CHARS = {};
    private static final Map<String, String> BOOLEAN_WORDS = Map.of(
            "true", "true", "1", "true", "yes", "true", "on", "true", "false", "false", "0", "false", "no", "false",
            "off", "false");

    private ValueKind kind = ValueKind.NULL;
    private char[] chars = NO_CHARS;
    private int offset;
    private int length;
    private @Nullable String longText;

    /** Wraps a string, a number, a boolean or null. */
    static MutableValue of(@Nullable Object constant) {
        MutableValue value = new MutableValue();
        if (constant instanceof Number number) {
            String text = number.toString();
            value.set(NumberParser.classify(text.toCharArray(), 0, text.length()), text);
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
    }

    void set(ValueKind newKind, String text) {
        if (text.length() > TextSizeCounter.LONG_TEXT_LENGTH) {
            set(newKind, NO_CHARS, 0, 0);
            longText = text;
        } else {
            set(newKind, text.toCharArray(), 0, text.length());
        }
    }

    void set(MutableValue other) {
        set(other.kind, other.chars, other.offset, other.length);
        longText = other.longText;
    }

    void clear() {
        set(ValueKind.NULL, NO_CHARS, 0, 0);
    }

    boolean isNull() {
        return kind == ValueKind.NULL;
    }

    boolean isEmpty() {
        return length == 0 && longText == null;
    }

    String text() {
        return longText == null ? new String(chars, offset, length) : longText;
    }

    void appendTo(ReusableCharBuffer out) {
        if (longText == null) {
            out.append(chars, offset, length);
        } else {
            out.append(longText);
        }
    }

    void putInto(ColumnWriter column) {
        if (longText == null) {
            column.put(kind, chars, offset, length);
        } else {
            column.putLongText(longText);
        }
    }

    /**
     * Converts the value to the rule's declared type and writes it. The column then checks it against its own type,
     * which may differ.
     */
    void putInto(ColumnWriter column, @Nullable ColumnType declared) {
        if (!isNull() && length > 0) {
            if (declared == ColumnType.BOOL && kind != ValueKind.BOOL) {
                String flag = BOOLEAN_WORDS.get(text().toLowerCase(Locale.ROOT));
                if (flag == null) {
                    column.putOdd(chars, offset, length);
                    return;
                }
                set(ValueKind.BOOL, flag);
            } else if ((declared == ColumnType.INT || declared == ColumnType.FLOAT) && !coerceToNumber(declared)) {
                column.putOdd(chars, offset, length);
                return;
            }
        }
        putInto(column);
    }

    private boolean coerceToNumber(ColumnType declared) {
        if (kind == ValueKind.TEXT || (kind == ValueKind.DECIMAL && declared == ColumnType.INT)) {
            kind = NumberParser.classify(chars, offset, length);
        }
        if (kind == ValueKind.DECIMAL && declared == ColumnType.INT) {
            try {
                set(ValueKind.INTEGER, Long.toString(new BigDecimal(chars, offset, length).longValueExact()));
            } catch (ArithmeticException | NumberFormatException notWhole) {
                return false;
            }
        }
        return kind.isNumber();
    }
}
