package tarn.node.home;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.node.WorkDirectory;

/** Confines the paths in users' commands to the data and blockchain directories. */
final class PathConfinement {
    private static final List<WorkDirectory> ALLOWED = List.of(WorkDirectory.DATA, WorkDirectory.BLOCKCHAIN);
    private static final List<WorkDirectory> DENIED =
            List.of(WorkDirectory.KEYS, WorkDirectory.PEM, WorkDirectory.DATABASES, WorkDirectory.DISTRIBUTION);

    private PathConfinement() {}

    /** Returns the absolute path if it is allowed. A relative path starts at the current tree's data directory. */
    static Path confine(String text, List<WorkDirectoryTree> trees) {
        try {
            Path path = trees.get(trees.size() - 1)
                    .directory(WorkDirectory.DATA)
                    .resolve(text)
                    .normalize();
            Path real = resolveLinks(path);
            if (isWithin(real, trees, DENIED) || isHiddenDataEntry(real, trees)) {
                throw forbidden(text, "holds keys, databases or spooled rows, which file commands leave alone");
            }
            // Replacing or deleting a link changes the directory that holds it, wherever the link leads.
            Path entry = Files.isSymbolicLink(path) && !Files.isDirectory(path)
                    ? resolveLinks(path.resolveSibling(""))
                    : real;
            if (!isWithin(real, trees, ALLOWED) || !isWithin(entry, trees, ALLOWED) || isWithin(entry, trees, DENIED)) {
                throw forbidden(text, "is outside this node's data and blockchain directories");
            }
            if (isInAnotherHome(real, trees)) {
                throw forbidden(text, "is in a backup or another node's home, which file commands leave alone");
            }
            return path;
        } catch (NoSuchFileException dangling) {
            throw forbidden(text, "is a link that leads nowhere");
        } catch (InvalidPathException | IOException unusable) {
            throw new TarnException(
                    ErrorCode.FILE_FAILURE, "'" + text + "' is not a usable path: " + unusable.getMessage(), unusable);
        }
    }

    /** Follows every link in the part of the path that exists. */
    static Path resolveLinks(Path path) throws IOException {
        Path existing = path;
        while (!Files.exists(existing, LinkOption.NOFOLLOW_LINKS) && existing.getParent() != null) {
            existing = existing.getParent();
        }
        return existing.toRealPath().resolve(existing.relativize(path));
    }

    /** Hidden entries of {@code data/} are internal, such as the files that the node has claimed for loading. */
    private static boolean isHiddenDataEntry(Path real, List<WorkDirectoryTree> trees) throws IOException {
        for (WorkDirectoryTree tree : trees) {
            if (real.toString().startsWith(resolveLinks(tree.directory(WorkDirectory.DATA)) + "/.")) {
                return true;
            }
        }
        return false;
    }

    /** A backup kept among the work directories holds the same keys and databases as the node itself. */
    private static boolean isInAnotherHome(Path real, List<WorkDirectoryTree> trees) throws IOException {
        for (Path part = real; part != null && isWithin(part, trees, ALLOWED); part = part.getParent()) {
            Path root = WorkDirectoryTree.inHome(part).root();
            if (part.endsWith(root.getFileName()) || Files.isDirectory(root)) {
                return true;
            }
        }
        return false;
    }

    private static boolean isWithin(Path real, List<WorkDirectoryTree> trees, List<WorkDirectory> directories)
            throws IOException {
        for (WorkDirectoryTree tree : trees) {
            for (WorkDirectory which : directories) {
                // Later trees only link to the primary-only directories, so those are checked in the primary tree.
                boolean owned = tree.equals(trees.get(0)) || !WorkDirectoryTree.PRIMARY_ONLY.contains(which);
                if (owned && real.startsWith(resolveLinks(tree.directory(which)))) {
                    return true;
                }
            }
        }
        return false;
    }

    private static TarnException forbidden(String path, String reason) {
        return new TarnException(
                ErrorCode.FORBIDDEN,
                "'" + path + "' " + reason + ". Use a path under !prep_dir or another work directory.");
    }
}
