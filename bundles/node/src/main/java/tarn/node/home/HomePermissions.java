package tarn.node.home;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tarn.api.node.WorkDirectory;

/**
 * Sets the file modes that keep a home private. Other accounts may traverse the directories above the watch
 * directories, so every other entry there is closed to them. Symbolic links and their targets are not changed.
 */
final class HomePermissions {
    private static final Logger LOG = LoggerFactory.getLogger(HomePermissions.class);
    private static final Set<PosixFilePermission> PRIVATE = PosixFilePermissions.fromString("rwx------");
    private static final Set<PosixFilePermission> TRAVERSABLE = PosixFilePermissions.fromString("rwx--x--x");

    /** A watch directory with any other mode has been shared by its owner. */
    private static final Set<PosixFilePermission> DEFAULT_MODE = PosixFilePermissions.fromString("rwxr-xr-x");

    private static final Pattern HOME_ENTRY = Pattern.compile(
            "AnyLog-Network|logs|updates|tarn\\.(lock|properties|reserve|tmp)|peer\\.token|lost\\+found|\\..*");
    private static final Pattern LOG_FILE = Pattern.compile("tarn-\\d+\\.log.*");
    private static final Pattern UPDATE_FILE =
            Pattern.compile("updates\\.properties|.*\\.(jar|previous|removed|trial|trying|failed|set-aside|part)");

    private HomePermissions() {}

    static Path createPrivate(Path directory) throws IOException {
        createTraversable(Objects.requireNonNull(directory.getParent()));
        return Files.createDirectories(directory, PosixFilePermissions.asFileAttribute(PRIVATE));
    }

    /** Creates a missing directory and its missing parents, with a mode that lets other accounts traverse them. */
    static void createTraversable(Path directory) throws IOException {
        if (!Files.exists(directory)) {
            createPrivate(directory);
            Files.setPosixFilePermissions(directory, TRAVERSABLE);
        }
    }

    static void protectTree(WorkDirectoryTree tree) throws IOException {
        Path data = tree.directory(WorkDirectory.DATA);
        List<Path> watched = List.of(tree.directory(WorkDirectory.WATCH), tree.directory(WorkDirectory.BLOB_WATCH));
        for (Path parent : List.of(data, tree.root())) {
            for (Path entry : list(parent)) {
                if (watched.contains(entry)) {
                    changeMode(entry, mode -> mode.equals(DEFAULT_MODE) ? PRIVATE : mode);
                } else if (!entry.equals(data) && !entry.endsWith("lost+found")) {
                    restrict(entry, PRIVATE);
                }
            }
            changeMode(parent, mode -> TRAVERSABLE);
        }
    }

    /** Restricts only the node's own files, since version 0.2 accepted a home that also holds the user's files. */
    static void protectHome(Path home) throws IOException {
        restrict(home.resolve("tarn.lock"), PRIVATE);
        restrict(home.resolve("tarn.properties"), PRIVATE);
        protectDirectory(home.resolve("logs"), LOG_FILE);
        protectDirectory(home.resolve("updates"), UPDATE_FILE);
        if (list(home).stream().allMatch(entry -> nameMatches(entry, HOME_ENTRY))) {
            restrict(home.toRealPath(), TRAVERSABLE);
        }
    }

    private static void protectDirectory(Path directory, Pattern nodeFiles) throws IOException {
        List<Path> entries = list(directory);
        if (!Files.isSymbolicLink(directory) && entries.stream().allMatch(entry -> nameMatches(entry, nodeFiles))) {
            restrict(directory, PRIVATE);
        } else {
            entries.stream().filter(entry -> nameMatches(entry, LOG_FILE)).forEach(log -> restrict(log, PRIVATE));
        }
    }

    private static boolean nameMatches(Path entry, Pattern name) {
        return name.matcher(entry.getFileName().toString()).matches();
    }

    private static void restrict(Path path, Set<PosixFilePermission> allowed) {
        changeMode(path, mode -> {
            Set<PosixFilePermission> kept = new HashSet<>(mode);
            kept.retainAll(allowed);
            return kept;
        });
    }

    private static void changeMode(Path path, UnaryOperator<Set<PosixFilePermission>> rule) {
        try {
            Set<PosixFilePermission> before = Files.getPosixFilePermissions(path, NOFOLLOW_LINKS);
            Set<PosixFilePermission> after = rule.apply(before);
            if (!after.equals(before) && !Files.isSymbolicLink(path)) {
                Files.setPosixFilePermissions(path, after);
                LOG.info("Changed the mode of {} from {} to {}", path, octal(before), octal(after));
            }
        } catch (NoSuchFileException absent) {
            // There is nothing to protect.
        } catch (IOException refused) {
            LOG.warn("Cannot make {} private to this account: {}", path, refused.toString());
        }
    }

    private static String octal(Set<PosixFilePermission> mode) {
        String bits =
                PosixFilePermissions.toString(mode).replaceAll("[rwx]", "1").replace('-', '0');
        return "%04o".formatted(Integer.parseInt(bits, 2));
    }

    private static List<Path> list(Path directory) throws IOException {
        try (Stream<Path> entries = Files.isDirectory(directory) ? Files.list(directory) : Stream.empty()) {
            return entries.toList();
        }
    }
}
