package tarn.intake.rows;

/** A row needs more memory than the present way of reading allows one. */
public final class RowTooLargeException extends RuntimeException {
    private static final long serialVersionUID = 1L;
}
