package tarn.intake.rows;

import tarn.api.decode.ValueKind;

/** Tells a mapping what number some text spells. */
public final class NumberParser {
    private NumberParser() {}

    /** Returns {@code INTEGER} or {@code DECIMAL} for a finite number, and otherwise {@code TEXT}. */
    public static ValueKind classify(char[] text, int offset, int length) {
        return ValueSpellings.numberKind(ValueKind.TEXT, text, offset, length);
    }
}
