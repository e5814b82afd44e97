package tarn.ledger.raft;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.ratis.util.FileUtils;
import tarn.kit.io.DurableFiles;

/** Where Ratis keeps one group's log and snapshots. */
record RaftLogDirectory(Path path) {
    /** Enough for a new segment and the files around it. */
    private static final int PROBE_BYTES = 2 * MasterGroup.SEGMENT_BYTES;

    /** Writes and deletes a probe file beside the log, and throws if that fails. */
    void checkWritable() throws IOException {
        Path probe = Files.createDirectories(path).resolveSibling("probe");
        DurableFiles.write(probe, out -> out.write(new byte[PROBE_BYTES]));
        Files.delete(probe);
    }

    /** Moves the log to {@code set-aside}, replacing any earlier one there, and returns that path. */
    Path quarantine() throws IOException {
        Path target = path.resolveSibling("set-aside");
        FileUtils.deleteFully(target);
        DurableFiles.move(path, target);
        return target;
    }
}
