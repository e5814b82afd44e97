package tarn.query.engine.cast;

/** Why a cast cannot be made, as a phrase. {@link Casts} adds which cast and which column. */
final class CastFailure extends RuntimeException {
    private static final long serialVersionUID = 1L;

    CastFailure(String reason) {
        super(reason);
    }
}
