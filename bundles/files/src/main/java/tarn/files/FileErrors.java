package tarn.files;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;

/**
 * Creates the errors of file commands. An instance collects the failures of a command that covers several files or
 * nodes, so that one failure does not stop the rest.
 */
final class FileErrors {
    private static final int MAX_REPORTED = 5;

    private final List<TarnException> failures = new ArrayList<>();
    private int attempts;

    /** Work on one file or node. */
    @FunctionalInterface
    interface FileAction {
        void run() throws IOException;
    }

    static TarnException withMessage(String message) {
        return new TarnException(ErrorCode.FILE_FAILURE, message);
    }

    /** Reports an I/O failure as {@code FILE_FAILURE}, which the caller can fix. A full disk keeps its own code. */
    static TarnException wrap(String action, IOException failure) {
        TarnException wrapped = TarnException.of(action, failure);
        return wrapped.code() == ErrorCode.INTERNAL
                ? new TarnException(ErrorCode.FILE_FAILURE, wrapped.getMessage(), failure)
                : wrapped;
    }

    void attempt(String action, FileAction work) {
        attempts++;
        try {
            work.run();
        } catch (IOException failure) {
            failures.add(wrap(action, failure));
        } catch (TarnException failure) {
            if (failure.code() == ErrorCode.CANCELLED) {
                throw failure;
            }
            failures.add(failure);
        }
    }

    boolean isPartialFailure() {
        return !failures.isEmpty() && failures.size() < attempts;
    }

    String describe() {
        String reasons =
                failures.stream().limit(MAX_REPORTED).map(Throwable::getMessage).collect(Collectors.joining(" "));
        return attempts == 1 ? reasons : failures.size() + " of " + attempts + " failed. " + reasons;
    }

    void throwIfAny() {
        if (!failures.isEmpty()) {
            throw new TarnException(failures.get(0).code(), describe(), failures.get(0));
        }
    }
}
