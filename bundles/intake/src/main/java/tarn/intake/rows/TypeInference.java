package tarn.intake.rows;

import tarn.api.data.ColumnType;
import tarn.api.decode.ValueKind;
import tarn.columns.time.DateOrder;
import tarn.columns.time.TimeReader;
import tarn.columns.time.TimeReader.TimeShape;
import tarn.columns.time.Timestamps;
import tarn.columns.vector.NumberSpelling;

/**
 * Infers a column's type by majority vote. A value votes if the column has no type yet, or if it needs a wider one. It
 * is described first, and counted by {@link #commit}.
 */
final class TypeInference {
    private final TimeReader times;
    private final boolean isTimeCandidate;
    private final long[] counts = new long[ValueTrait.values().length];
    private long total;
    private int pendingTraits;
    private DateOrder dateOrder = DateOrder.UNKNOWN;

    /** What is counted of a value. It may have several of these. */
    private enum ValueTrait {
        NUMBER,
        /** Written with a point or an exponent. */
        FRACTION,
        /** An integer within 64 bits that no float equals. */
        LARGE_INTEGER,
        PAST_64_BITS,
        QUOTED,
        LEADING_ZERO,
        /** NaN or an infinity. It stands for a failed reading, so it does not vote against any type. */
        NOT_FINITE,
        /** The format itself, rather than the spelling, says what the value is. */
        TYPED,
        BOOLEAN,
        TIME,
        /** A time, once the order of day and month is known. */
        UNORDERED_TIME,
        /** The table's time column could read it. */
        OWN_TIME,
        UNORDERED_OWN_TIME,
        SHORT_YEAR,
        /** A number that a spreadsheet could mean as a day of this century. */
        SPREADSHEET_DAY
    }

    TypeInference(TimeReader times, boolean isTimeCandidate) {
        this.times = times;
        this.isTimeCandidate = isTimeCandidate;
    }

    /** Describes a value that is not empty, and has no padding. */
    void value(ValueKind kind, char[] text, int offset, int length) {
        pendingTraits = 0;
        note(ValueTrait.TYPED, kind != ValueKind.UNTYPED);
        ValueKind number = ValueSpellings.numberKind(kind, text, offset, length);
        if (number == ValueKind.DECIMAL && !NumberSpelling.isFinite(text, offset, length)) {
            note(ValueTrait.NOT_FINITE, true);
        } else if (number.isNumber()) {
            describeNumber(kind, number, text, offset, length);
        } else if (kind != ValueKind.TEXT && ValueSpellings.isBoolean(text, offset, length)) {
            note(ValueTrait.BOOLEAN, true);
        } else if (kind == ValueKind.UNTYPED && ValueSpellings.isNotFinite(text, offset, length)) {
            note(ValueTrait.NOT_FINITE, true);
        } else {
            // A date without a time stays text, so that queries return it as it was sent.
            boolean isTime = readsAsTime(text, offset, length, false);
            note(ValueTrait.TIME, isTime && (times.hadTimeOfDay() || times.shape() == TimeShape.FORMATTED));
            note(ValueTrait.UNORDERED_TIME, times.shape() == TimeShape.UNORDERED && times.hadTimeOfDay());
        }
        if (isTimeCandidate) {
            note(ValueTrait.OWN_TIME, readsAsTime(text, offset, length, true));
            note(ValueTrait.UNORDERED_OWN_TIME, times.shape() == TimeShape.UNORDERED);
            note(
                    ValueTrait.SHORT_YEAR,
                    times.shape() == TimeShape.SHORT_YEAR || ValueSpellings.isShortCompactTime(text, offset, length));
            note(
                    ValueTrait.SPREADSHEET_DAY,
                    number.isNumber() && ValueSpellings.isSpreadsheetDay(text, offset, length));
        }
    }

    /** Describes a value that only a text column can hold. */
    void word() {
        pendingTraits = 0;
    }

    /** Describes a time that the format defines. */
    void time() {
        pendingTraits = 0;
        note(ValueTrait.TIME, true);
        note(ValueTrait.OWN_TIME, true);
    }

    private void describeNumber(ValueKind kind, ValueKind number, char[] text, int offset, int length) {
        note(ValueTrait.NUMBER, true);
        note(ValueTrait.QUOTED, kind == ValueKind.TEXT);
        if (number == ValueKind.DECIMAL) {
            note(ValueTrait.FRACTION, true);
        } else if (!NumberSpelling.fitsLong(text, offset, length)) {
            note(ValueTrait.PAST_64_BITS, true);
        } else {
            note(ValueTrait.LARGE_INTEGER, !ValueSpellings.integerFitsFloat(text, offset, length));
            note(ValueTrait.LEADING_ZERO, !kind.isNumber() && length > 1 && text[offset] == '0');
        }
    }

    private boolean readsAsTime(char[] text, int offset, int length, boolean strict) {
        boolean isTime = times.read(text, offset, length, strict) != Timestamps.INVALID;
        dateOrder = dateOrder.and(times.impliedOrder());
        return isTime;
    }

    private void note(ValueTrait trait, boolean applies) {
        pendingTraits |= applies ? 1 << trait.ordinal() : 0;
    }

    void commit() {
        total++;
        for (int traits = pendingTraits; traits != 0; traits &= traits - 1) {
            counts[Integer.numberOfTrailingZeros(traits)]++;
        }
    }

    boolean isEmpty() {
        return total == 0;
    }

    /** The type that fits the most values. Text loses a tie, so that one "ERR" cannot make a sensor's column text. */
    ColumnType inferredType(boolean orderIsSettled) {
        long numbers = count(ValueTrait.NUMBER);
        long timeCount = count(ValueTrait.TIME) + (orderIsSettled ? count(ValueTrait.UNORDERED_TIME) : 0);
        long booleans = count(ValueTrait.BOOLEAN);
        long words = total - numbers - timeCount - booleans - count(ValueTrait.NOT_FINITE);
        long highest = Math.max(Math.max(numbers, timeCount), Math.max(booleans, words));
        if (highest == 0) {
            // Alone in a CSV column, "INF" may as well be a log level.
            return count(ValueTrait.TYPED) > 0 ? ColumnType.FLOAT : ColumnType.TEXT;
        }
        if (numbers == highest) {
            return typeOfNumbers();
        }
        if (timeCount == highest) {
            return ColumnType.TIMESTAMP;
        }
        return booleans == highest ? ColumnType.BOOL : ColumnType.TEXT;
    }

    private ColumnType typeOfNumbers() {
        long past64Bits = count(ValueTrait.PAST_64_BITS);
        if (past64Bits > 0 && past64Bits >= count(ValueTrait.FRACTION)) {
            return ColumnType.TEXT;
        }
        if (2 * count(ValueTrait.QUOTED) <= count(ValueTrait.NUMBER) && count(ValueTrait.LEADING_ZERO) == 0) {
            return numberType(0);
        }
        boolean allFitFloat = count(ValueTrait.NUMBER) == total && past64Bits == 0 && !hasLargeIntegers();
        return allFitFloat && count(ValueTrait.TYPED) == total ? ColumnType.NUMERIC_TEXT : ColumnType.TEXT;
    }

    /**
     * No type of number holds both fractions and large integers, so the fewer of the two become odd values.
     *
     * @param otherLargeIntegers those that did not vote, because the column could already hold them
     */
    ColumnType numberType(long otherLargeIntegers) {
        return count(ValueTrait.FRACTION) > count(ValueTrait.LARGE_INTEGER) + otherLargeIntegers
                ? ColumnType.FLOAT
                : ColumnType.INT;
    }

    boolean hasLargeIntegers() {
        return count(ValueTrait.LARGE_INTEGER) > 0;
    }

    /** Whether a time column could read at least half of the values. */
    boolean isMostlyTimes() {
        return 2 * (count(ValueTrait.OWN_TIME) + (dateOrder.isSettled() ? count(ValueTrait.UNORDERED_OWN_TIME) : 0))
                >= total;
    }

    /** Whether at least half of the values are times, counting dates that could be read in several ways. */
    boolean looksLikeTimes() {
        return 2 * (count(ValueTrait.OWN_TIME) + count(ValueTrait.UNORDERED_OWN_TIME) + count(ValueTrait.SHORT_YEAR))
                >= total;
    }

    boolean looksLikeSpreadsheetDays() {
        return 2 * count(ValueTrait.SPREADSHEET_DAY) >= total;
    }

    DateOrder dateOrder() {
        return dateOrder;
    }

    private long count(ValueTrait trait) {
        return counts[trait.ordinal()];
    }
}
