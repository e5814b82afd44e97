package tarn.query.engine.fanout;

import tarn.api.error.TarnException;

/** A node failed after some of its rows had been taken. It will not be asked again, but they cannot be taken back. */
public final class QueryRestartException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final TarnException failure;

    QueryRestartException(TarnException failure) {
        super(failure);
        this.failure = failure;
    }

    /** What to report if the query cannot begin again. */
    public TarnException failure() {
        return failure;
    }
}
