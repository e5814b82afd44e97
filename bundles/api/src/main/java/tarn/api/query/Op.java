package tarn.api.query;

/**
 * Operators and scalar functions. Two texts are equal if their characters are. The other comparisons put the texts that
 * spell numbers first, by value, and then the words, by code point. In arithmetic, and in a comparison with a number,
 * text counts as the number that it spells, and a word as null.
 */
public enum Op {
    /** Two or more arguments. */
    AND,
    /** Two or more arguments. */
    OR,
    NOT,
    EQUAL,
    NOT_EQUAL,
    LESS,
    LESS_OR_EQUAL,
    GREATER,
    GREATER_OR_EQUAL,
    IS_NULL,
    /** A value, then the candidates. */
    IN,
    /** Text, a pattern, and optionally an escape character. As in SQLite, ASCII letters match in either case. */
    LIKE,
    /** Integer overflow is an error, here and in the next two. A timestamp counts as its microseconds. */
    ADD,
    SUBTRACT,
    MULTIPLY,
    /** Whole if both arguments are. Division by zero is null. */
    DIVIDE,
    /** Has the sign of the dividend. A zero divisor gives null. */
    REMAINDER,
    NEGATE,
    ABS,
    /** A number and its digits; halves go away from zero. */
    ROUND,
    LOWER,
    UPPER,
    CONCAT,
    COALESCE,
    /** Pairs of condition and result, then the result for none. */
    CASE,
    /** The argument as the call's type; null where it has no such value. */
    CONVERT
}
