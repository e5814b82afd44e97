package tarn.intake.blob;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import tarn.api.node.Home;
import tarn.api.node.WorkDirectory;

/**
 * Records which blobs were stored for rows, and so may go with them. A marker is an empty file of the blob's name, in a
 * directory for its database. A blob without one is never deleted.
 */
public record BlobMarkers(Home home) {
    /** A load must not count on a blob that is being deleted. */
    private static final Object LOCK = new Object();

    /** Notes that a row is about to name a blob. Call it before looking whether the blob exists. */
    public void mark(String dbms, String name) throws IOException {
        synchronized (LOCK) {
            if (Files.notExists(blob(name)) || isMarked(name)) {
                Path marker = Files.createDirectories(root().resolve(dbms)).resolve(name);
                Files.write(marker, new byte[0]);
                Files.setLastModifiedTime(marker, FileTime.from(Instant.now()));
            }
        }
    }

    /** Keeps a blob for good, since what names it is not known here. */
    public void keep(String name) throws IOException {
        synchronized (LOCK) {
            for (Path database : directories()) {
                Files.deleteIfExists(database.resolve(name));
            }
        }
    }

    /** Removes a marker that is older than a time, and with the last one its blob. Returns whether the blob went. */
    boolean release(Path marker, Instant before) throws IOException {
        String name = String.valueOf(marker.getFileName());
        synchronized (LOCK) {
            if (!isOlder(marker, before)) {
                return false;
            }
            boolean last = directories().stream()
                            .filter(database -> Files.exists(database.resolve(name)))
                            .count()
                    == 1;
            boolean deleted = last && Files.deleteIfExists(blob(name));
            Files.delete(marker);
            return deleted;
        }
    }

    static boolean isOlder(Path marker, Instant time) throws IOException {
        try {
            return Files.getLastModifiedTime(marker).toInstant().isBefore(time);
        } catch (NoSuchFileException kept) {
            return false;
        }
    }

    /** One for each database, of its name. */
    List<Path> directories() throws IOException {
        try (Stream<Path> entries = Files.list(root())) {
            return entries.filter(Files::isDirectory).toList();
        } catch (NoSuchFileException noneYet) {
            return List.of();
        }
    }

    private boolean isMarked(String name) throws IOException {
        return directories().stream().anyMatch(database -> Files.exists(database.resolve(name)));
    }

    private Path blob(String name) {
        return home.directory(WorkDirectory.BLOBS).resolve(name);
    }

    private Path root() {
        return home.directory(WorkDirectory.DATA).resolve(".blobs");
    }
}
