package tarn.updater;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import tarn.kit.io.DurableFiles;

/**
 * The home's {@code updates} directory, whose jars override the packaged bundles at each start. Each change takes
 * effect through one rename, so a crash leaves either the old state or the new.
 */
final class UpdateFiles {
    private static final String CURRENT = ".jar";
    private static final String PREVIOUS = ".previous";
    private static final String REMOVED = ".removed";
    private static final String TRIAL = ".trial";
    private static final String TRYING = ".trying";
    private static final String FAILED = ".failed";

    private final Path directory;

    UpdateFiles(Path home) {
        this.directory = home.resolve("updates");
    }

    /** Copies a jar to a temporary file. The launcher deletes any that a crash leaves behind. */
    StagedFile stage(InputStream content) throws IOException {
        Path staged = Files.createDirectories(directory).resolve(UUID.randomUUID() + ".part");
        DurableFiles.write(staged, content::transferTo);
        return new StagedFile(staged);
    }

    StagedFile stage(Path jar) throws IOException {
        try (InputStream content = Files.newInputStream(jar)) {
            return stage(content);
        }
    }

    Path currentJar(String name) {
        return directory.resolve(name + CURRENT);
    }

    Optional<Path> previousJar(String name) {
        return Optional.of(directory.resolve(name + PREVIOUS)).filter(Files::exists);
    }

    void keep(String name, StagedFile staged) throws IOException {
        DurableFiles.move(staged.path(), currentJar(name));
        if (Files.deleteIfExists(directory.resolve(name + REMOVED))) {
            DurableFiles.sync(directory);
        }
    }

    void keepAsPrevious(String name, StagedFile staged) throws IOException {
        DurableFiles.move(staged.path(), directory.resolve(name + PREVIOUS));
    }

    void deletePrevious(String name) throws IOException {
        Files.deleteIfExists(directory.resolve(name + PREVIOUS));
    }

    void markRemoved(String name) throws IOException {
        DurableFiles.write(directory.resolve(name + REMOVED), out -> {});
        Files.deleteIfExists(currentJar(name));
    }

    /** Makes the launcher use a jar for the next start only, unless it is then {@linkplain #keep kept}. */
    void proposeTrial(String name, StagedFile staged) throws IOException {
        DurableFiles.move(staged.path(), directory.resolve(name + TRIAL));
    }

    /** The names of the bundles that are on trial in this start. */
    List<String> bundlesOnTrial() throws IOException {
        return namesEndingIn(TRYING);
    }

    void passTrial(String name) throws IOException {
        keep(name, new StagedFile(directory.resolve(name + TRYING)));
    }

    boolean isTrialPending() throws IOException {
        return !namesEndingIn(TRIAL).isEmpty() || !bundlesOnTrial().isEmpty();
    }

    boolean hasFailedTrial() throws IOException {
        return !namesEndingIn(FAILED).isEmpty();
    }

    void deleteFailedTrials() throws IOException {
        for (String name : namesEndingIn(FAILED)) {
            Files.delete(directory.resolve(name + FAILED));
        }
    }

    private List<String> namesEndingIn(String suffix) throws IOException {
        try (Stream<Path> files = Files.list(Files.createDirectories(directory))) {
            return files.map(file -> file.getFileName().toString())
                    .filter(file -> file.endsWith(suffix))
                    .map(file -> file.substring(0, file.length() - suffix.length()))
                    .toList();
        }
    }
}
