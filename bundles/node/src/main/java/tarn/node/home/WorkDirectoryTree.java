package tarn.node.home;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import tarn.api.node.WorkDirectory;

/** One {@code AnyLog-Network} directory and the work directories in it. */
public record WorkDirectoryTree(Path root) {
    /** The directories that hold the rows, the ledger and the node's identity. Later trees link to the primary's. */
    static final Set<WorkDirectory> PRIMARY_ONLY = Set.of(
            WorkDirectory.KEYS,
            WorkDirectory.PEM,
            WorkDirectory.BLOCKCHAIN,
            WorkDirectory.DATABASES,
            WorkDirectory.DISTRIBUTION,
            WorkDirectory.BLOBS);

    public static WorkDirectoryTree inHome(Path home) {
        return new WorkDirectoryTree(home.resolve("AnyLog-Network"));
    }

    public Path home() {
        return Objects.requireNonNull(root.getParent());
    }

    public Path directory(WorkDirectory which) {
        return root.resolve(which.relativePath());
    }

    /** AnyLog knows the backup directory as both {@code bkup} and {@code backup}. The second is a link to the first. */
    public Path displayPath(WorkDirectory which) {
        Path alias = backupAlias();
        return which == WorkDirectory.BACKUP && Files.isDirectory(alias) ? alias : directory(which);
    }

    /** Creates the missing directories and links, and makes them private. */
    void create(WorkDirectoryTree primary) throws IOException {
        HomePermissions.createTraversable(directory(WorkDirectory.DATA));
        for (WorkDirectory which : WorkDirectory.values()) {
            Path directory = directory(which);
            if (equals(primary) || !PRIMARY_ONLY.contains(which)) {
                if (!Files.isDirectory(directory)) {
                    HomePermissions.createPrivate(directory);
                }
            } else if (!Files.isSymbolicLink(directory)) {
                Files.deleteIfExists(directory);
                Files.createSymbolicLink(directory, primary.directory(which));
            }
        }
        try {
            Files.createSymbolicLink(
                    backupAlias(), directory(WorkDirectory.BACKUP).getFileName());
        } catch (FileSystemException existsOrUnsupported) {
            // The directory works under its first name either way.
        }
        HomePermissions.protectTree(this);
    }

    /** Whether this tree was created by the node that owns the primary tree. */
    boolean belongsTo(WorkDirectoryTree primary) throws IOException {
        Path keys = directory(WorkDirectory.KEYS);
        return Files.exists(keys) && Files.isSameFile(keys, primary.directory(WorkDirectory.KEYS));
    }

    /** Whether the tree does not exist or holds only empty directories. */
    boolean isEmpty() throws IOException {
        if (Files.notExists(root, LinkOption.NOFOLLOW_LINKS)) {
            return true;
        }
        try (Stream<Path> entries = Files.walk(root)) {
            return entries.allMatch(entry -> Files.isDirectory(entry, LinkOption.NOFOLLOW_LINKS));
        } catch (UncheckedIOException unreadable) {
            throw unreadable.getCause();
        }
    }

    private Path backupAlias() {
        return directory(WorkDirectory.BACKUP).resolveSibling("backup");
    }
}
