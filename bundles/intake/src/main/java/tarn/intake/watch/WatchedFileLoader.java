package tarn.intake.watch;

import java.io.IOException;
import java.io.InputStream;
import tarn.api.load.IngestRequest;

/** Loads what the watch directory has taken. */
public interface WatchedFileLoader {
    /** Whether an operator or a publisher is there to take rows. */
    boolean isAcceptingRows();

    /** Returns once the rows are durable. The same content under the same id loads once, however often it is given. */
    void load(IngestRequest ingestRequest, InputStream content, boolean sql, ClaimedContentId contentId)
            throws IOException;

    /** What identifies some content, and when it was taken. Both are the same after a crash. */
    record ClaimedContentId(String id, long claimedAtMicros) {}
}
