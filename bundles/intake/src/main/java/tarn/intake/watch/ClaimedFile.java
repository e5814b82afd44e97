package tarn.intake.watch;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tarn.columns.time.Timestamps;
import tarn.intake.body.BoundedCountingInputStream;
import tarn.kit.io.DurableFiles;

/**
 * A file claimed from the watch directory. It lies in a folder named {@code 1.<id>.<loaded>.<end>}: the format's
 * version, an id, and the byte range being loaded. Renaming the folder records progress atomically.
 *
 * <p>The file is moved, not copied. A writer that this node cannot detect keeps writing to it, and the added bytes are
 * loaded as a further range.
 */
final class ClaimedFile {
    private static final Logger LOG = LoggerFactory.getLogger(ClaimedFile.class);
    private static final int RANDOM_DIGITS = 8;
    private static final String VERSION = "1";
    private static final Pattern FOLDER =
            Pattern.compile(VERSION + "\\.([0-9a-f]{1,15}-[0-9a-f]+)\\.(\\d{1,18})\\.(\\d{1,18})");

    private final String id;
    private Path file;
    private long loadedBytes;
    private long rangeEnd;
    private long changedAt = System.nanoTime();
    private boolean grown;

    private ClaimedFile(String id, Path file, long loadedBytes, long rangeEnd) {
        this.id = id;
        this.file = file;
        this.loadedBytes = loadedBytes;
        this.rangeEnd = rangeEnd;
    }

    /** Moves a file into a new folder under a directory. Empty if it has vanished. */
    static Optional<ClaimedFile> claim(Path watched, Path directory) throws IOException {
        String id = Long.toHexString(Timestamps.now()) + "-"
                + UUID.randomUUID().toString().substring(0, RANDOM_DIGITS)
                + (wasMovedAfterWriting(watched) ? "f" : "");
        Path folder = directory.resolve(folderName(id, 0, 0));
        Files.createDirectories(folder);
        Path file = folder.resolve(watched.getFileName());
        try {
            DurableFiles.sync(directory);
            DurableFiles.move(watched, file);
            return Optional.of(new ClaimedFile(id, file, 0, 0));
        } catch (NoSuchFileException vanished) {
            return Optional.empty();
        } finally {
            if (Files.notExists(file)) {
                Files.deleteIfExists(folder);
            }
        }
    }

    /** The claims that an earlier run left under a directory, oldest first. */
    static List<ClaimedFile> recover(Path directory) throws IOException {
        List<ClaimedFile> claims = new ArrayList<>();
        for (Path folder : Files.isDirectory(directory) ? list(directory) : List.<Path>of()) {
            Matcher name = FOLDER.matcher(String.valueOf(folder.getFileName()));
            if (!name.matches()) {
                LOG.warn("{} is not in format {}. It is left for the newer Tarn that wrote it.", folder, VERSION);
                continue;
            }
            List<Path> files = list(folder);
            if (files.isEmpty()) {
                Files.delete(folder);
            } else {
                claims.add(new ClaimedFile(
                        name.group(1), files.get(0), Long.parseLong(name.group(2)), Long.parseLong(name.group(3))));
            }
        }
        return claims;
    }

    Path file() {
        return file;
    }

    /** Names the open range. It stays the same after a crash. */
    String rangeId() {
        return id + "." + loadedBytes;
    }

    boolean isRangeEmpty() {
        return loadedBytes == rangeEnd;
    }

    /** Whether the open range is a file that was moved in some time after its last write. */
    boolean wasFinishedElsewhere() {
        return loadedBytes == 0 && id.length() - id.indexOf('-') - 1 > RANDOM_DIGITS;
    }

    /** Leaves all but the first bytes of the open range to a later one. */
    void shortenRange(long length) throws IOException {
        saveRange(loadedBytes, loadedBytes + length);
    }

    /** Returns whether a range is waiting to be loaded. If none is and the file has grown, the new bytes become one. */
    boolean openRange() throws IOException {
        if (loadedBytes == rangeEnd && Files.size(file) > rangeEnd) {
            saveRange(loadedBytes, Files.size(file));
        }
        return loadedBytes < rangeEnd;
    }

    InputStream readRange() throws IOException {
        InputStream in = Files.newInputStream(file);
        in.skipNBytes(Math.min(loadedBytes, Files.size(file)));
        return new BoundedCountingInputStream(in, rangeEnd - loadedBytes);
    }

    void finishRange() throws IOException {
        saveRange(rangeEnd, rangeEnd);
    }

    /** How long this node has seen the file unchanged. */
    Duration idleTime() {
        return Duration.ofNanos(System.nanoTime() - changedAt);
    }

    long loadedBytes() {
        return loadedBytes;
    }

    /** Whether the file has grown since it was claimed, which means that it has an undetected writer. */
    boolean hasGrown() {
        return grown;
    }

    void delete() throws IOException {
        Files.deleteIfExists(file);
        Files.deleteIfExists(folder());
    }

    private void saveRange(long newLoadedBytes, long newRangeEnd) throws IOException {
        Path renamed = folder().resolveSibling(folderName(id, newLoadedBytes, newRangeEnd));
        Files.move(folder(), renamed, StandardCopyOption.ATOMIC_MOVE);
        file = renamed.resolve(file.getFileName());
        loadedBytes = newLoadedBytes;
        grown |= rangeEnd > 0 && newRangeEnd > rangeEnd;
        rangeEnd = newRangeEnd;
        changedAt = System.nanoTime();
        DurableFiles.sync(Objects.requireNonNull(renamed.getParent()));
    }

    private Path folder() {
        return Objects.requireNonNull(file.getParent());
    }

    /** A rename sets a file's time of change and not that of its last write. The same clock gives both. */
    private static boolean wasMovedAfterWriting(Path file) {
        try {
            FileTime changed = (FileTime) Files.getAttribute(file, "unix:ctime");
            return changed.toMillis() - Files.getLastModifiedTime(file).toMillis() > 1_000;
        } catch (IOException | UnsupportedOperationException | IllegalArgumentException unknown) {
            return false;
        }
    }

    private static String folderName(String id, long loadedBytes, long rangeEnd) {
        return VERSION + "." + id + "." + loadedBytes + "." + rangeEnd;
    }

    private static List<Path> list(Path directory) throws IOException {
        try (Stream<Path> entries = Files.list(directory)) {
            return entries.sorted().toList();
        }
    }
}
