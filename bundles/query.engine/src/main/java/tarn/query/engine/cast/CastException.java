package tarn.query.engine.cast;

/** Why a cast cannot be made, as a phrase. {@link ResultCasts} adds which cast and which column. */
final class CastException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    CastException(String reason) {
        super(reason);
    }
}
