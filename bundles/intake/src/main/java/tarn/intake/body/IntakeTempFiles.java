package tarn.intake.body;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tarn.api.error.TarnException;
import tarn.api.node.Home;
import tarn.api.node.WorkDirectory;

/** Creates and deletes the intake's temporary files. */
public final class IntakeTempFiles {
    private static final Logger LOG = LoggerFactory.getLogger(IntakeTempFiles.class);
    private static final String PREFIX = "intake-";

    /** Distinguishes this process's files from those of a killed one, even if that had the same process id. */
    private static final String PROCESS_PREFIX = PREFIX
            + ProcessHandle.current()
                    .info()
                    .startInstant()
                    .map(Instant::toEpochMilli)
                    .orElse(0L) + "-";

    private IntakeTempFiles() {}

    public static Path create(Home home) {
        Path directory = home.directory(WorkDirectory.TEMPORARY);
        try {
            return Files.createTempFile(directory, PROCESS_PREFIX, ".tmp");
        } catch (IOException failure) {
            throw TarnException.of("write to " + directory, failure);
        }
    }

    public static void delete(Path file) {
        try {
            Files.deleteIfExists(file);
        } catch (IOException failure) {
            LOG.warn("Cannot delete {}", file, failure);
        }
    }

    /** Deletes what earlier runs of the node left behind. */
    public static void deleteStale(Home home) throws IOException {
        try (DirectoryStream<Path> files =
                Files.newDirectoryStream(home.directory(WorkDirectory.TEMPORARY), PREFIX + "*.tmp")) {
            for (Path file : files) {
                if (!file.getFileName().toString().startsWith(PROCESS_PREFIX)) {
                    delete(file);
                }
            }
        }
    }
}
