package tarn.intake.append;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tarn.api.node.Home;
import tarn.api.node.WorkDirectory;
import tarn.intake.body.ReopenableInput;

/** Loads watched files of lines piece by piece, and keeps a last line back while its writer may go on. */
public final class AppendedFiles {
    private static final String DIRECTORY = ".appended";

    private final Home home;
    private final Duration lineWait;
    private @Nullable AppendStateFiles states;

    public AppendedFiles(Home home, Duration lineWait) {
        this.home = home;
        this.lineWait = lineWait;
    }

    /**
     * Returns once the piece is loaded, set aside or kept for later.
     *
     * @param id the same if the piece is given again after a crash
     * @param finished whether its last line is known to be whole
     */
    public void load(WatchedLines file, ReopenableInput piece, String id, boolean finished) throws IOException {
        new AppendedFile(file, states()).add(piece, id, finished);
    }

    /** The names whose last line has waited long enough. */
    public List<String> findOverdue() throws IOException {
        long now = System.nanoTime();
        return states().summaries().entrySet().stream()
                .filter(entry -> entry.getValue().hasUnloadedTail()
                        && now - entry.getValue().writtenAtNanos()
                                >= lineWait.toNanos() * entry.getValue().waitFactor())
                .map(Map.Entry::getKey)
                .toList();
    }

    public void loadLastLine(WatchedLines file) throws IOException {
        new AppendedFile(file, states()).loadTail();
    }

    /** The data directory moves with {@code set anylog home}. */
    private AppendStateFiles states() throws IOException {
        Path directory = home.directory(WorkDirectory.DATA).resolve(DIRECTORY);
        if (states == null || !states.directory().equals(directory)) {
            states = new AppendStateFiles(directory);
        }
        return states;
    }
}
