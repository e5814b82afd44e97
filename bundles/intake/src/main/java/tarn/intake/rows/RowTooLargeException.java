package tarn.intake.rows;

/** A row needs more memory than the current parser settings allow. */
public final class RowTooLargeException extends RuntimeException {
    private static final long serialVersionUID = 1L;
}
