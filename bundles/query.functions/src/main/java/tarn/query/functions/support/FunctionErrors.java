package tarn.query.functions.support;

import org.jspecify.annotations.Nullable;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;

/** The errors of a call whose arguments make no sense. */
public final class FunctionErrors {
    private static final int MAX_QUOTED_LENGTH = 60;

    private FunctionErrors() {}

    public static TarnException invalid(String message) {
        return new TarnException(ErrorCode.SQL_FAILURE, message);
    }

    /** A value in quotes, cut short if it is long. */
    public static String quote(@Nullable Object value) {
        String text = String.valueOf(value);
        return "'" + (text.length() > MAX_QUOTED_LENGTH ? text.substring(0, MAX_QUOTED_LENGTH) + "…" : text) + "'";
    }
}
