package tarn.updater;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A private copy of a jar, on disk beside where it may be kept. Closing deletes it unless it has been moved there. */
record StagedFile(Path path) implements AutoCloseable {
    boolean hasSameContentAs(Path other) throws IOException {
        return Files.mismatch(path, other) < 0;
    }

    @Override
    public void close() throws IOException {
        Files.deleteIfExists(path);
    }
}
