package tarn.api.error;

import org.jspecify.annotations.Nullable;

/** A failure to report to the caller. Programs read the code; the message names the cause and the remedy. */
public final class TarnException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final ErrorCode code;

    public TarnException(ErrorCode code, String message) {
        this(code, message, null);
    }

    public TarnException(ErrorCode code, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.code = code;
    }

    /** Wraps the failure of an action such as "write x.json". A full disk becomes {@code DISK_FULL}. */
    public static TarnException of(String doing, Throwable failure) {
        if (failure instanceof TarnException known) {
            return known;
        }
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            String text = String.valueOf(cause.getMessage());
            if (text.contains("No space left on device") || text.contains("Disk quota exceeded")) {
                return new TarnException(
                        ErrorCode.DISK_FULL,
                        "Cannot " + doing + ": the disk is full. Free some space and try again.",
                        failure);
            }
        }
        return new TarnException(ErrorCode.INTERNAL, "Cannot " + doing + ": " + failure, failure);
    }

    public ErrorCode code() {
        return code;
    }

    @Override
    public String getMessage() {
        return String.valueOf(super.getMessage());
    }
}
