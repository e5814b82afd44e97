package tarn.kit.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import tarn.api.node.Home;
import tarn.api.node.WorkDirectory;

/** A tree under a test's directory, with no confinement. */
public record FakeHome(Path root) implements Home {
    @Override
    public Path directory(WorkDirectory which) {
        try {
            return Files.createDirectories(root.resolve(which.relativePath()));
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    @Override
    public Path confine(String path) {
        return root.resolve(path);
    }
}
