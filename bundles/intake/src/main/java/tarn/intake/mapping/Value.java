package tarn.intake.mapping;

import java.math.BigDecimal;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;
import tarn.intake.rows.Field;
import tarn.intake.rows.Kind;
import tarn.intake.rows.Numbers;

/** A value on its way from a message to a column. One instance carries them all in turn. */
final class Value {
    private static final char[] NOTHING = {};
    private static final Map<String, String> FLAGS = Map.of(
            "true", "true", "1", "true", "yes", "true", "on", "true", "false", "false", "0", "false", "no", "false",
            "off", "false");

    private Kind kind = Kind.NULL;
    private char[] chars = NOTHING;
    private int offset;
    private int length;
    private @Nullable String longText;

    /** A string, a number, a boolean or null. */
    static Value of(@Nullable Object constant) {
        Value value = new Value();
        if (constant instanceof Number number) {
            String text = number.toString();
            value.set(Numbers.classify(text.toCharArray(), 0, text.length()), text);
        } else if (constant != null) {
            value.set(constant instanceof Boolean ? Kind.BOOL : Kind.TEXT, constant.toString());
        }
        return value;
    }

    void set(Kind newKind, char[] text, int start, int count) {
        kind = newKind;
        chars = text;
        offset = start;
        length = count;
        longText = null;
    }

    void set(Kind newKind, String text) {
        if (text.length() > Field.LONG_TEXT) {
            set(newKind, NOTHING, 0, 0);
            longText = text;
        } else {
            set(newKind, text.toCharArray(), 0, text.length());
        }
    }

    void set(Value other) {
        set(other.kind, other.chars, other.offset, other.length);
        longText = other.longText;
    }

    void clear() {
        set(Kind.NULL, NOTHING, 0, 0);
    }

    boolean isNull() {
        return kind == Kind.NULL;
    }

    boolean isEmpty() {
        return length == 0 && longText == null;
    }

    String text() {
        return longText == null ? new String(chars, offset, length) : longText;
    }

    void appendTo(Characters out) {
        if (longText == null) {
            out.append(chars, offset, length);
        } else {
            out.append(longText);
        }
    }

    void putInto(Field field) {
        if (longText == null) {
            field.put(kind, chars, offset, length);
        } else {
            field.putLongText(longText);
        }
    }

    /** Puts the value as a declared type. The column checks the rest, and may have been given another type before. */
    void putInto(Field field, @Nullable ColumnType declared) {
        if (!isNull() && length > 0) {
            if (declared == ColumnType.BOOL && kind != Kind.BOOL) {
                String flag = FLAGS.get(text().toLowerCase(Locale.ROOT));
                if (flag == null) {
                    field.refuse(chars, offset, length, "is neither true nor false");
                    return;
                }
                set(Kind.BOOL, flag);
            } else if ((declared == ColumnType.INT || declared == ColumnType.FLOAT) && !becomeNumber(declared)) {
                field.refuse(
                        chars,
                        offset,
                        length,
                        declared == ColumnType.INT ? "is not a whole number" : "is not a number");
                return;
            }
        }
        putInto(field);
    }

    private boolean becomeNumber(ColumnType declared) {
        if (kind == Kind.TEXT || (kind == Kind.DECIMAL && declared == ColumnType.INT)) {
            kind = Numbers.classify(chars, offset, length);
        }
        if (kind == Kind.DECIMAL && declared == ColumnType.INT) {
            try {
                set(Kind.INTEGER, Long.toString(new BigDecimal(chars, offset, length).longValueExact()));
            } catch (ArithmeticException | NumberFormatException notWhole) {
                return false;
            }
        }
        return kind.number();
    }
}
