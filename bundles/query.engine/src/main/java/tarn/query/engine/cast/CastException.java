package tarn.query.engine.cast;

/** A cast failed. The message is a phrase, to which {@link ResultCasts} adds the names of the cast and the column. */
final class CastException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    CastException(String reason) {
        super(reason);
    }
}
