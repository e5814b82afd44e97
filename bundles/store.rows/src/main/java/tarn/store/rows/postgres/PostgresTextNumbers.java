package tarn.store.rows.postgres;

import java.util.Optional;
import tarn.columns.vector.NumberSpelling;

/** Writes {@link NumberSpelling}'s rule as SQL, so that the server can filter and sort text by its numbers. */
final class PostgresTextNumbers {
    private static final String DIGITS = "([0-9]+[.]?[0-9]*|[.][0-9]+)";
    private static final String EXPONENT_DIGITS = "[0-9]{1," + NumberSpelling.MAX_EXPONENT_DIGITS + "}";
    private static final String PADDING = "[ \\t-\\r]*";
    private static final String NUMBER = PostgresDialect.quote(
            "^" + PADDING + "[-+]?" + DIGITS + "([eE][-+]?" + EXPONENT_DIGITS + ")?" + PADDING + "$");

    /** An exponent without a point or a sign, which makes a word. */
    private static final String HEX_ID = PostgresDialect.quote("^" + PADDING + "[0-9]+[eE][0-9]");

    /** The least magnitude that rounds to infinity. */
    private static final String OVERFLOW = "(2::numeric ^ 1024 - 2::numeric ^ 970)";

    /** A magnitude below this rounds to zero, which the server's cast refuses to do. */
    private static final String UNDERFLOW = "2.47032822920623272e-324";

    /** The SQL repeats its operand, so nested conversions would grow exponentially. */
    private static final int MAX_OPERAND_LENGTH = 500;

    private PostgresTextNumbers() {}

    static Optional<String> toNumeric(String text) {
        return ifSpelled(text, "WHEN abs(%1$s::numeric) < " + OVERFLOW + " THEN %1$s::numeric");
    }

    static Optional<String> toFloat(String text) {
        return ifSpelled(
                text,
                "WHEN abs(%1$s::numeric) < " + UNDERFLOW + " THEN 0 WHEN abs(%1$s::numeric) < " + OVERFLOW
                        + " THEN %1$s::float8");
    }

    /** For a column of quoted numbers, whose only words are the ids that 0.2.0 took for numbers. */
    static Optional<String> quotedNumberToFloat(String text) {
        return fill(
                "(CASE WHEN strpos(%1$s, 'e') + strpos(%1$s, 'E') = 0 OR %1$s !~ " + HEX_ID + " THEN %1$s::float8 END)",
                text);
    }

    /** The first test spares most words the patterns. Only CASE fixes the order in which tests and casts run. */
    private static Optional<String> ifSpelled(String text, String branches) {
        String spelled =
                "length(%1$s) <= " + NumberSpelling.MAX_LENGTH + " AND %1$s ~ " + NUMBER + " AND %1$s !~ " + HEX_ID;
        return fill("(CASE WHEN %1$s >= ':' THEN NULL WHEN " + spelled + " THEN CASE " + branches + " END END)", text);
    }

    private static Optional<String> fill(String template, String text) {
        return text.length() > MAX_OPERAND_LENGTH ? Optional.empty() : Optional.of(template.formatted(text));
    }
}
