package tarn.intake.watch;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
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
import tarn.intake.body.CountedInput;
import tarn.kit.DurableFiles;

/**
 * A file taken from the watch directory. It lies in a folder named {@code 1.<id>.<done>.<end>}: the format's version,
 * and the range of its bytes that is being loaded. Renaming the folder is the one atomic step that records progress.
 *
 * <p>The file is moved and not copied, so a writer that this node cannot see goes on writing to it, and what that adds
 * is loaded as a further range.
 */
final class Claim {
    private static final Logger LOG = LoggerFactory.getLogger(Claim.class);
    private static final String VERSION = "1";
    private static final Pattern FOLDER =
            Pattern.compile(VERSION + "\\.([0-9a-f]{1,15}-[0-9a-f]+)\\.(\\d{1,18})\\.(\\d{1,18})");

    private final String id;
    private Path file;
    private long done;
    private long end;
    private long changedAt = System.nanoTime();
    private boolean grown;

    private Claim(String id, Path file, long done, long end) {
        this.id = id;
        this.file = file;
        this.done = done;
        this.end = end;
    }

    /** Moves a file into a new folder under a directory. Empty if it has vanished. */
    static Optional<Claim> take(Path watched, Path directory) throws IOException {
        String id = Long.toHexString(Timestamps.now()) + "-"
                + UUID.randomUUID().toString().substring(0, 8);
        Path folder = directory.resolve(folderName(id, 0, 0));
        Files.createDirectories(folder);
        Path file = folder.resolve(watched.getFileName());
        try {
            DurableFiles.sync(directory);
            DurableFiles.move(watched, file);
            return Optional.of(new Claim(id, file, 0, 0));
        } catch (NoSuchFileException vanished) {
            return Optional.empty();
        } finally {
            if (Files.notExists(file)) {
                Files.deleteIfExists(folder);
            }
        }
    }

    /** The claims that an earlier run left under a directory, oldest first. */
    static List<Claim> recover(Path directory) throws IOException {
        List<Claim> claims = new ArrayList<>();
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
                claims.add(new Claim(
                        name.group(1), files.get(0), Long.parseLong(name.group(2)), Long.parseLong(name.group(3))));
            }
        }
        return claims;
    }

    Path file() {
        return file;
    }

    FileLoader.Taken taken() {
        return new FileLoader.Taken(id + "." + done, Long.parseLong(id.substring(0, id.indexOf('-')), 16));
    }

    /** Whether a range is waiting to be loaded. If none is and the file has grown, the new bytes become one. */
    boolean open() throws IOException {
        if (done == end && Files.size(file) > end) {
            record(done, Files.size(file));
        }
        return done < end;
    }

    InputStream range() throws IOException {
        InputStream in = Files.newInputStream(file);
        in.skipNBytes(Math.min(done, Files.size(file)));
        return new CountedInput(in, end - done);
    }

    void finishRange() throws IOException {
        record(end, end);
    }

    /** How long this node has seen the file lie untouched. */
    Duration idle() {
        return Duration.ofNanos(System.nanoTime() - changedAt);
    }

    long loadedBytes() {
        return done;
    }

    /** Whether it has been written to since it was taken, which shows that it has a writer that the node cannot see. */
    boolean grown() {
        return grown;
    }

    void delete() throws IOException {
        Files.deleteIfExists(file);
        Files.deleteIfExists(folder());
    }

    private void record(long newDone, long newEnd) throws IOException {
        Path renamed = folder().resolveSibling(folderName(id, newDone, newEnd));
        Files.move(folder(), renamed, StandardCopyOption.ATOMIC_MOVE);
        file = renamed.resolve(file.getFileName());
        done = newDone;
        grown |= end > 0 && newEnd > end;
        end = newEnd;
        changedAt = System.nanoTime();
        DurableFiles.sync(Objects.requireNonNull(renamed.getParent()));
    }

    private Path folder() {
        return Objects.requireNonNull(file.getParent());
    }

    private static String folderName(String id, long done, long end) {
        return VERSION + "." + id + "." + done + "." + end;
    }

    private static List<Path> list(Path directory) throws IOException {
        try (Stream<Path> entries = Files.list(directory)) {
            return entries.sorted().toList();
        }
    }
}
