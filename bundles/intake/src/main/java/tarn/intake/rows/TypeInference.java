package tarn.intake.rows;

import tarn.api.data.ColumnType;
import tarn.api.decode.ValueKind;
import tarn.columns.time.Timestamps;

/** Infers a column's type by majority vote. A value votes if the column has no type yet, or if it needs a wider one. */
final class TypeInference {
    private static final int DATE_LENGTH = "2026-03-01".length();

    private final long[] votes = new long[ColumnType.values().length];

    /** The type that a value would give a column by itself. */
    static ColumnType typeOf(ValueKind kind, char[] text, int offset, int length, Timestamps times) {
        return switch (kind) {
            case BOOL -> ColumnType.BOOL;
            case INTEGER -> NumberParser.fitsLong(text, offset, length) ? ColumnType.INT : ColumnType.FLOAT;
            case DECIMAL -> ColumnType.FLOAT;
            case NULL, JSON -> ColumnType.TEXT;
            case TEXT, UNTYPED -> {
                if (NumberParser.classify(text, offset, length).isNumber()) {
                    yield ColumnType.NUMERIC_TEXT;
                }
                // A date without a time stays text, so that queries return it as it was sent.
                boolean time = length > DATE_LENGTH && times.parse(text, offset, length) != Timestamps.INVALID;
                yield time ? ColumnType.TIMESTAMP : ColumnType.TEXT;
            }
        };
    }

    void add(ColumnType vote) {
        votes[vote.ordinal()]++;
    }

    /** The type that fits the most values. Text loses a tie, so that one "ERR" cannot make a sensor's column text. */
    ColumnType inferredType() {
        long numbers = count(ColumnType.INT) + count(ColumnType.FLOAT);
        long quotedNumbers = count(ColumnType.NUMERIC_TEXT);
        long times = count(ColumnType.TIMESTAMP);
        long booleans = count(ColumnType.BOOL);
        long texts = count(ColumnType.TEXT);
        long highest = Math.max(Math.max(numbers + quotedNumbers, times), Math.max(booleans, texts));
        if (numbers + quotedNumbers == highest) {
            if (quotedNumbers > numbers) {
                return texts + times + booleans == 0 ? ColumnType.NUMERIC_TEXT : ColumnType.TEXT;
            }
            return count(ColumnType.FLOAT) > 0 ? ColumnType.FLOAT : ColumnType.INT;
        }
        if (times == highest) {
            return ColumnType.TIMESTAMP;
        }
        return booleans == highest ? ColumnType.BOOL : ColumnType.TEXT;
    }

    private long count(ColumnType type) {
        return votes[type.ordinal()];
    }
}
