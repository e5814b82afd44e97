package tarn.updater;

import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.kit.DurableFiles;

/** A copy of parts of a home. It grows in a hidden directory, so that a node is never started on half of one. */
final class HomeCopy implements AutoCloseable {
    private final Path source;
    private final Path dest;
    private final Path draft;

    private HomeCopy(Path source, Path dest, Path draft) {
        this.source = source;
        this.dest = dest;
        this.draft = draft;
    }

    static HomeCopy begin(Path source, Path dest) throws IOException {
        try {
            if (!list(Files.createDirectories(dest)).isEmpty()) {
                throw new TarnException(
                        ErrorCode.FILE_FAILURE, dest + " is not empty. A backup needs a new or empty directory.");
            }
            Path draft = Files.createDirectory(
                    dest.resolve(".incomplete"),
                    PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
            return new HomeCopy(source, dest, draft);
        } catch (FileSystemException e) {
            throw new TarnException(
                    ErrorCode.FILE_FAILURE,
                    "Cannot write a backup to " + dest + " (" + e + "). Name a directory that the node may create.",
                    e);
        }
    }

    Path draft() {
        return draft;
    }

    /** Where the copy of one of the home's files belongs. Its directory exists. */
    Path placeFor(Path file) throws IOException {
        Path place = draft.resolve(source.toRealPath().relativize(file.toRealPath()));
        Files.createDirectories(Objects.requireNonNull(place.getParent()));
        return place;
    }

    /** Copies a file or a tree. The node goes on working, so a file may be gone by the time that its turn comes. */
    void add(Path path) throws IOException {
        Files.walkFileTree(path, new SimpleFileVisitor<>() {
            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) throws IOException {
                try {
                    if (attributes.isRegularFile() && !file.toString().endsWith(".part")) {
                        Files.copy(file, placeFor(file));
                    }
                    return FileVisitResult.CONTINUE;
                } catch (IOException e) {
                    return visitFileFailed(file, e);
                }
            }

            @Override
            public FileVisitResult visitFileFailed(Path file, IOException failure) throws IOException {
                if (failure instanceof NoSuchFileException) {
                    return FileVisitResult.CONTINUE;
                }
                throw failure;
            }
        });
    }

    /** Forces the copy to disk and moves it into view. */
    void finish() throws IOException {
        for (Path path : deepestFirst()) {
            DurableFiles.sync(path);
        }
        for (Path part : list(draft)) {
            DurableFiles.move(part, dest.resolve(part.getFileName()));
        }
    }

    @Override
    public void close() throws IOException {
        for (Path path : deepestFirst()) {
            Files.delete(path);
        }
    }

    private List<Path> deepestFirst() throws IOException {
        try (Stream<Path> paths = Files.walk(draft)) {
            return paths.sorted(Comparator.reverseOrder()).toList();
        }
    }

    private static List<Path> list(Path directory) throws IOException {
        try (Stream<Path> entries = Files.list(directory)) {
            return entries.toList();
        }
    }
}
