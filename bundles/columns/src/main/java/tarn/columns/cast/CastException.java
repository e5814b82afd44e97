package tarn.columns.cast;

import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;

/** A cast failed. The message is a phrase, to which {@link ResultCasts} adds the names of the cast and the column. */
public final class CastException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public CastException(String reason) {
        super(reason);
    }

    /** The error to report, for a cast such as {@code ::int}. */
    public TarnException in(String cast) {
        return new TarnException(ErrorCode.SQL_FAILURE, "Cannot apply " + cast + ": " + getMessage() + ".", this);
    }
}
