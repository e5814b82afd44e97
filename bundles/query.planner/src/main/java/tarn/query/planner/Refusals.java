package tarn.query.planner;

import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;

/** The two ways in which a statement is refused. */
final class Refusals {
    private static final int LONGEST_QUOTE = 80;

    private Refusals() {}

    /** The text is not a statement that Tarn reads. */
    static TarnException unparsed(String message) {
        return new TarnException(ErrorCode.SQL_NOT_PARSED, message);
    }

    /** The statement was read, but has no meaning on this table. */
    static TarnException invalid(String message) {
        return new TarnException(ErrorCode.SQL_FAILURE, message);
    }

    static TarnException unsupported(String what) {
        return unparsed(
                what + " is not supported. Write one SELECT on one table; include=(…) adds other tables' rows.");
    }

    static TarnException unexpected(String source) {
        if (source.isEmpty()) {
            return unparsed("The SQL ends too early. Complete its last clause.");
        }
        return unparsed("The SQL cannot be read at " + quote(source) + ". Check the statement just before that point.");
    }

    static TarnException misplacedCast() {
        return unparsed("A :: cast applies to a whole result column. Put it at the end of an entry of the"
                + " select list, as in avg(value)::float(2).");
    }

    static String quote(String text) {
        return "'" + (text.length() > LONGEST_QUOTE ? text.substring(0, LONGEST_QUOTE) + "…" : text) + "'";
    }
}
