package tarn.updater.backup;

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
import tarn.kit.io.DurableFiles;

/** A backup being written. Files are staged in a hidden directory, so that no node starts on a partial copy. */
final class HomeBackup implements AutoCloseable {
    private final Path source;
    private final Path dest;
    private final Path stagingDirectory;

    private HomeBackup(Path source, Path dest, Path stagingDirectory) {
        this.source = source;
        this.dest = dest;
        this.stagingDirectory = stagingDirectory;
    }

    static HomeBackup begin(Path source, Path dest) throws IOException {
        try {
            if (!list(Files.createDirectories(dest)).isEmpty()) {
                throw new TarnException(
                        ErrorCode.FILE_FAILURE,
                        dest + " is not empty. A backup needs a new or empty directory."
                                + " To keep several in one, add: and keep = 7");
            }
            Path stagingDirectory = Files.createDirectory(
                    dest.resolve(".incomplete"),
                    PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
            return new HomeBackup(source, dest, stagingDirectory);
        } catch (FileSystemException e) {
            throw new TarnException(
                    ErrorCode.FILE_FAILURE,
                    "Cannot write a backup to " + dest + " (" + e + "). Name a directory that the node may create.",
                    e);
        }
    }

    Path stagingDirectory() {
        return stagingDirectory;
    }

    /** The path in the backup for one of the home's files. Its parent directory is created. */
    Path targetOf(Path file) throws IOException {
        Path target = stagingDirectory.resolve(source.toRealPath().relativize(file.toRealPath()));
        Files.createDirectories(Objects.requireNonNull(target.getParent()));
        return target;
    }

    /** Copies a file or a directory tree. Files that the running node deletes meanwhile are skipped. */
    void add(Path path) throws IOException {
        Files.walkFileTree(path, new SimpleFileVisitor<>() {
            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) throws IOException {
                try {
                    if (attributes.isRegularFile() && !file.toString().endsWith(".part")) {
                        Files.copy(file, targetOf(file));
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

    /** Syncs the copy to disk, and moves it out of the staging directory. */
    void commit() throws IOException {
        for (Path path : deepestFirst(stagingDirectory)) {
            DurableFiles.sync(path);
        }
        for (Path part : list(stagingDirectory)) {
            DurableFiles.move(part, dest.resolve(part.getFileName()));
        }
    }

    @Override
    public void close() throws IOException {
        for (Path path : deepestFirst(stagingDirectory)) {
            Files.delete(path);
        }
    }

    static List<Path> deepestFirst(Path root) throws IOException {
        try (Stream<Path> paths = Files.walk(root)) {
            return paths.sorted(Comparator.reverseOrder()).toList();
        }
    }

    private static List<Path> list(Path directory) throws IOException {
        try (Stream<Path> entries = Files.list(directory)) {
            return entries.toList();
        }
    }
}
