package tarn.updater;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A temporary copy of a jar in the updates directory. Closing deletes it unless it has been renamed. */
record StagedFile(Path path) implements AutoCloseable {
    boolean hasSameContentAs(Path other) throws IOException {
        return Files.mismatch(path, other) < 0;
    }

    @Override
    public void close() throws IOException {
        Files.deleteIfExists(path);
    }
}
