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

    public static String quote(String text) {
        return "'" + (text.length() > MAX_QUOTE_LENGTH ? text.substring(0, MAX_QUOTE_LENGTH) + "…" : text) + "'";
    }
}
