package tarn.launcher.framework;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tarn.launcher.config.HomeLayout;
import tarn.launcher.config.LaunchException;

/** A node's home, locked by this process. The operating system releases the lock however the process ends. */
public final class LockedHome implements Closeable {

    private static final String SCRATCH_DIRECTORY = "tarn.tmp";

    /** Room for the framework's cache, native libraries and the files that open databases need. */
    private static final long START_BYTES = 4 << 20;

    private static final String PRIVATE = "rwx------";

    /** Lets other accounts reach a watch directory that has been shared with them. */
    private static final String TRAVERSABLE = "rwx--x--x";

    /** The entries that a directory may already have when it becomes a home. */
    private static final Pattern ALLOWED_IN_NEW_HOME =
            Pattern.compile("tarn\\.properties|lost\\+found|\\..*", Pattern.DOTALL);

    /** The files that version 0.2 left in {@code cache/} and {@code tmp/}, where the user may keep files too. */
    private static final Pattern OLD_SCRATCH = Pattern.compile(
            "bundle\\d+|cache\\.lock|sqlite-[\\w.-]+-libsqlitejdbc\\.so(\\.lck)?|jlinenative-.+\\.so(\\.lck)?");

    private final Path directory;
    private final FileChannel lock;

    private LockedHome(Path directory, FileChannel lock) {
        this.directory = directory;
        this.lock = lock;
    }

    /** The lock file is created before any other, so a directory is recognised as a home even after a killed start. */
    public static LockedHome lock(Path directory) throws IOException {
        Path file = HomeLayout.lockFile(directory);
        FileChannel lock;
        try {
            if (!Files.isRegularFile(file, NOFOLLOW_LINKS)) {
                prepareNewHome(directory);
            }
            lock = FileChannel.open(
                    file,
                    Set.of(CREATE, WRITE, NOFOLLOW_LINKS),
                    PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
        } catch (IOException e) {
            throw LaunchException.failure(
                    "Cannot write to the home " + directory + " (" + e + "). Name another with --home.", e);
        }
        if (lock.tryLock() == null) {
            lock.close();
            throw LaunchException.failure("The home " + directory + " is in use by another node, process "
                    + Files.readString(file).strip() + ". Stop that node, or name another --home.");
        }
        makeRoomToStart(directory);
        String process = ProcessHandle.current().pid() + "\n";
        lock.truncate(0).write(ByteBuffer.wrap(process.getBytes(StandardCharsets.UTF_8)));
        return new LockedHome(directory, lock);
    }

    /** On a full disk, gives up as much of the node's reserve as a start needs. The node takes back what is left. */
    private static void makeRoomToStart(Path directory) throws IOException {
        Path reserve = directory.resolve("tarn.reserve");
        long lacking = START_BYTES - directory.toFile().getUsableSpace();
        if (lacking > 0 && Files.isRegularFile(reserve, NOFOLLOW_LINKS)) {
            try (FileChannel file = FileChannel.open(reserve, WRITE)) {
                file.truncate(Math.max(0, file.size() - lacking));
            }
        }
    }

    /** Accepts a directory that no node has run in: a new one, an empty one or a backup. */
    private static void prepareNewHome(Path directory) throws IOException {
        if (Files.isRegularFile(directory)) {
            throw LaunchException.misuse(directory + " is a file. Give --home a new or empty directory.");
        }
        createTraversable(directory);
        List<String> names = list(directory).stream()
                .map(entry -> entry.getFileName().toString())
                .sorted()
                .toList();
        boolean backup = Files.isRegularFile(HomeLayout.keysDirectory(directory).resolve("settings.json"));
        Optional<String> foreign = names.stream()
                .filter(ALLOWED_IN_NEW_HOME.asMatchPredicate().negate())
                .findFirst();
        if (foreign.isPresent() && !backup && !Files.isRegularFile(HomeLayout.lockFile(directory), NOFOLLOW_LINKS)) {
            throw LaunchException.misuse(directory + " is not a node's home, and holds other files, such as '"
                    + foreign.get() + "'. Nothing was changed. Give --home a new or empty directory.");
        }
        // Dot-files suggest a user's home directory, and making that traversable would expose them.
        if (names.stream().noneMatch(name -> name.startsWith(".")) && (foreign.isEmpty() || backup)) {
            makeTraversable(directory);
        }
    }

    /** A mount point may belong to another account, and then keeps its mode. */
    private static void makeTraversable(Path directory) throws IOException {
        if (Files.getOwner(directory).getName().equals(System.getProperty("user.name"))) {
            Files.setPosixFilePermissions(directory, PosixFilePermissions.fromString(TRAVERSABLE));
        }
    }

    private static void createTraversable(Path directory) throws IOException {
        if (!Files.exists(directory)) {
            createTraversable(Objects.requireNonNull(directory.getParent()));
            Files.setPosixFilePermissions(createPrivate(directory), PosixFilePermissions.fromString(TRAVERSABLE));
        }
    }

    private static Path createPrivate(Path directory) throws IOException {
        return Files.isDirectory(directory)
                ? directory
                : Files.createDirectories(
                        directory, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(PRIVATE)));
    }

    /** The live process that last locked a home. Probing the lock itself could make a starting node fail. */
    public static Optional<Long> lockOwnerPid(Path directory) throws IOException {
        Path file = HomeLayout.lockFile(directory);
        String process = Files.isReadable(file) ? Files.readString(file).strip() : "";
        return process.matches("[0-9]{1,18}")
                ? ProcessHandle.of(Long.parseLong(process)).map(ProcessHandle::pid)
                : Optional.empty();
    }

    public Path logs() throws IOException {
        return createPrivate(directory.resolve("logs"));
    }

    Path updates() throws IOException {
        return createPrivate(directory.resolve("updates"));
    }

    Path frameworkCache() {
        return directory.resolve(SCRATCH_DIRECTORY).resolve("cache");
    }

    /** Returns the directory for temporary files, emptied of what an earlier run left. */
    Path freshTemporaryDirectory() throws IOException {
        Path scratch = directory.resolve(SCRATCH_DIRECTORY);
        if (Files.exists(scratch, NOFOLLOW_LINKS)) {
            deleteTree(scratch);
        } else {
            removeOldScratch(directory.resolve("cache"));
            removeOldScratch(directory.resolve("tmp"));
        }
        return createPrivate(scratch);
    }

    private static void removeOldScratch(Path directory) throws IOException {
        if (Files.isDirectory(directory, NOFOLLOW_LINKS)) {
            for (Path entry : list(directory)) {
                if (OLD_SCRATCH.matcher(entry.getFileName().toString()).matches()) {
                    deleteTree(entry);
                }
            }
            if (list(directory).isEmpty()) {
                Files.delete(directory);
            }
        }
    }

    /** Does not follow symbolic links. */
    private static void deleteTree(Path root) throws IOException {
        try (Stream<Path> files = Files.walk(root)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(file);
            }
        }
    }

    private static List<Path> list(Path directory) throws IOException {
        try (Stream<Path> entries = Files.list(directory)) {
            return entries.toList();
        }
    }

    @Override
    public void close() throws IOException {
        lock.close();
    }
}
