package tarn.intake.rejection;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.LongSummaryStatistics;
import java.util.PriorityQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tarn.api.node.Home;
import tarn.api.node.Launch;
import tarn.api.node.SpaceReclaimer;
import tarn.api.node.WorkDirectory;
import tarn.kit.io.DiskUsage;

/** Bounds the size and number of the error files by deleting the oldest. A file goes together with its reasons. */
public final class ErrorFileLimit implements SpaceReclaimer {
    private static final Logger LOG = LoggerFactory.getLogger(ErrorFileLimit.class);
    private static final long MAX_DEFAULT_BYTES = 1L << 30;
    private static final int DEFAULT_DISK_SHARE = 20;
    private static final long DEFAULT_FILES = 10_000;
    private static final long MEASURE_NANOS = TimeUnit.MINUTES.toNanos(1);

    private final Home home;
    private final long maxBytes;
    private final long maxFiles;

    // As last measured, with what has been added since. Users may have removed files meanwhile.
    private long bytes;
    private long files;
    private long staleAtNanos = System.nanoTime();

    private record SavedErrorFile(Path path, long modifiedMillis, long bytes) {}

    public ErrorFileLimit(Launch launch, Home home) {
        this.home = home;
        long disk = home.directory(WorkDirectory.ERROR).toFile().getTotalSpace();
        maxBytes = launch.number(
                "error.bytes", disk == 0 ? MAX_DEFAULT_BYTES : Math.min(MAX_DEFAULT_BYTES, disk / DEFAULT_DISK_SHARE));
        maxFiles = launch.number("error.files", DEFAULT_FILES);
    }

    /**
     * Call after writing a file, which is kept however large it is.
     *
     * @param before its {@link #sizeOf size} until then
     */
    synchronized void afterWrite(Path file, long before) {
        bytes += sizeOf(file) - before;
        files += before == 0 ? 1 : 0;
        if (isStale()) {
            measure();
        }
        if (bytes > maxBytes || files > maxFiles) {
            // Going a tenth below saves listing the directory for each new file.
            trim(
                    maxBytes - (maxBytes / 10),
                    maxFiles - (maxFiles / 10),
                    file,
                    "to keep within tarn.error.bytes and tarn.error.files");
        }
    }

    @Override
    public synchronized long usedBytes() {
        if (isStale()) {
            measure();
        }
        return bytes;
    }

    @Override
    public synchronized long reclaim(long wanted) {
        measure();
        return trim(Math.max(0, bytes - wanted), maxFiles + 1, null, "to make room");
    }

    /** The space that an error file takes with its reasons. */
    static long sizeOf(Path file) {
        return DiskUsage.of(file) + DiskUsage.of(ErrorDirectory.reasonFileOf(file));
    }

    private void measure() {
        trim(Long.MAX_VALUE, maxFiles + 1, null, "to keep within tarn.error.files");
    }

    private boolean isStale() {
        return System.nanoTime() - staleAtNanos >= 0;
    }

    /**
     * Keeps the newest files that fit, and returns the bytes freed. Only those are held in memory, however many there
     * are. Files that a user put there have no error tag, and stay.
     */
    private long trim(long keptBytes, long keptFiles, @Nullable Path spared, String why) {
        PriorityQueue<SavedErrorFile> kept = new PriorityQueue<>(
                Comparator.comparing((SavedErrorFile file) -> file.path().equals(spared))
                        .thenComparingLong(SavedErrorFile::modifiedMillis)
                        .thenComparing(SavedErrorFile::path));
        LongSummaryStatistics deleted = new LongSummaryStatistics();
        bytes = 0;
        try (DirectoryStream<Path> listing = Files.newDirectoryStream(home.directory(WorkDirectory.ERROR), "*.err_*")) {
            for (Path path : listing) {
                if (!ErrorDirectory.explainsAnother(path)) {
                    SavedErrorFile file = new SavedErrorFile(path, path.toFile().lastModified(), sizeOf(path));
                    kept.add(file);
                    bytes += file.bytes();
                }
                if (kept.size() > Math.max(1, keptFiles)) {
                    deleted.accept(delete(kept.remove()));
                }
            }
            while (bytes > keptBytes && !kept.element().path().equals(spared)) {
                deleted.accept(delete(kept.remove()));
            }
        } catch (IOException failure) {
            LOG.warn("Cannot delete old error files: {}", failure.toString());
        }
        files = kept.size();
        staleAtNanos = System.nanoTime() + MEASURE_NANOS;
        if (deleted.getCount() > 0) {
            LOG.warn("Deleted the {} oldest error files, {} bytes, {}.", deleted.getCount(), deleted.getSum(), why);
        }
        return deleted.getSum();
    }

    private long delete(SavedErrorFile file) throws IOException {
        Files.deleteIfExists(file.path());
        Files.deleteIfExists(ErrorDirectory.reasonFileOf(file.path()));
        bytes -= file.bytes();
        return file.bytes();
    }
}
