package tarn.query.engine.window.frame;

/** The state of a window does not fit in memory. Its caller goes on in a slower way that needs less. */
public final class WindowOverflowException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public WindowOverflowException() {
        super(null, null, false, false);
    }
}
