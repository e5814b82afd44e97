package tarn.intake.watch;

import java.io.IOException;
import java.io.InputStream;
import tarn.api.load.IngestRequest;

/** Loads the content of files claimed from the watch directory. */
public interface WatchedFileLoader {
    /** Whether an operator or a publisher is running. */
    boolean isAcceptingRows();

    /** Returns once the rows are durable. The same content under the same id loads once, however often it is given. */
    void load(IngestRequest request, InputStream content, boolean sql, ClaimedContentId contentId) throws IOException;

    /** Identifies a range of a claimed file, and when the file was claimed. Both stay the same after a crash. */
    record ClaimedContentId(String id, long claimedAtMicros) {}
}
