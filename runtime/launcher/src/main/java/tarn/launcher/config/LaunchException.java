package tarn.launcher.config;

import org.jspecify.annotations.Nullable;

/** Ends the process with a message for the user, and no stack trace. */
public final class LaunchException extends RuntimeException {
    public static final int FAILURE = 1;
    public static final int MISUSE = 2;

    private static final long serialVersionUID = 1;

    private final int status;

    private LaunchException(int status, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.status = status;
    }

    /** The command line or a setting is wrong. */
    public static LaunchException misuse(String message) {
        return new LaunchException(MISUSE, message, null);
    }

    public static LaunchException failure(String message) {
        return new LaunchException(FAILURE, message, null);
    }

    public static LaunchException failure(String message, Throwable cause) {
        return new LaunchException(FAILURE, message, cause);
    }

    public static LaunchException withStatus(int status, String message) {
        return new LaunchException(status, message, null);
    }

    public int status() {
        return status;
    }
}
