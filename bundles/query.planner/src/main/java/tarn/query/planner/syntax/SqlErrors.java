package tarn.query.planner.syntax;

import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;

/** Creates the planner's errors. */
public final class SqlErrors {
    private static final int MAX_QUOTE_LENGTH = 80;

    private SqlErrors() {}

    /** The text is not a statement in Tarn's dialect. */
    public static TarnException syntaxError(String message) {
        return new TarnException(ErrorCode.SQL_NOT_PARSED, message);
    }

    /** The statement parses, but its names or types do not fit the table. */
    public static TarnException semanticError(String message) {
        return new TarnException(ErrorCode.SQL_FAILURE, message);
    }

    public static TarnException unsupported(String what) {
        return syntaxError(
                what + " is not supported. Write one SELECT on one table; include=(…) adds other tables' rows.");
    }

    public static TarnException unexpectedToken(String source) {
        if (source.isEmpty()) {
            return syntaxError("The SQL ends too early. Complete its last clause.");
        }
        return syntaxError(
                "The SQL cannot be read at " + quote(source) + ". Check the statement just before that point.");
    }

    public static TarnException misplacedCast() {
        return syntaxError("A :: cast applies to a whole result column. Put it at the end of an entry of the"
                + " select list, as in avg(value)::float(2).");
    }

    public static String quote(String text) {
        return "'" + (text.length() > MAX_QUOTE_LENGTH ? text.substring(0, MAX_QUOTE_LENGTH) + "…" : text) + "'";
    }
}
