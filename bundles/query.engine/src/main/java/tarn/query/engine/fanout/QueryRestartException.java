package tarn.query.engine.fanout;

import tarn.api.error.TarnException;

/**
 * The query must start again, because a node failed after sending some rows or the schema has changed. That is possible
 * only while no row has been sent to the caller.
 */
public final class QueryRestartException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final TarnException failure;

    QueryRestartException(TarnException failure) {
        super(failure);
        this.failure = failure;
    }

    /** The error to report if the query cannot be restarted. */
    public TarnException failure() {
        return failure;
    }
}
