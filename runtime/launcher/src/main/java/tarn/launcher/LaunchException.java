package tarn.launcher;

import org.jspecify.annotations.Nullable;

/** Ends the process with a message for the user, and no stack trace. */
final class LaunchException extends RuntimeException {
    static final int FAILURE = 1;
    static final int MISUSE = 2;

    private static final long serialVersionUID = 1;

    private final int status;

    private LaunchException(int status, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.status = status;
    }

    /** The command line or a setting is wrong. */
    static LaunchException misuse(String message) {
        return new LaunchException(MISUSE, message, null);
    }

    static LaunchException failure(String message) {
        return new LaunchException(FAILURE, message, null);
    }

    static LaunchException failure(String message, Throwable cause) {
        return new LaunchException(FAILURE, message, cause);
    }

    static LaunchException withStatus(int status, String message) {
        return new LaunchException(status, message, null);
    }

    int status() {
        return status;
    }
}
