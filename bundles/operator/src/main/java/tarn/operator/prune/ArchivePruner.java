package tarn.operator.prune;

import java.io.IOException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tarn.api.error.TarnException;
import tarn.api.node.SpaceReclaimer;
import tarn.api.store.Database;
import tarn.api.store.DatabaseCatalog;
import tarn.columns.time.Timestamps;
import tarn.kit.io.DiskUsage;
import tarn.operator.archive.ArchiveFileName;
import tarn.operator.archive.ArchiveIndex;
import tarn.operator.archive.BatchArchiver;

/** Deletes the oldest archive files: on command, and to make room for readings. */
public final class ArchivePruner implements SpaceReclaimer {
    private static final Logger LOG = LoggerFactory.getLogger(ArchivePruner.class);
    private static final long USAGE_AGE_NANOS = TimeUnit.MINUTES.toNanos(1);
    private static final int DAY_LENGTH = "YY/MM/DD".length();

    private final BatchArchiver archiver;
    private final ArchiveIndex index;
    private final DatabaseCatalog databases;
    private final ArchiveExpiry expiry;
    private long usedBytes;
    private long staleAtNanos = System.nanoTime();

    public ArchivePruner(BatchArchiver archiver, DatabaseCatalog databases, ArchiveExpiry expiry) {
        this.expiry = expiry;
        this.archiver = archiver;
        this.index = archiver.index();
        this.databases = databases;
    }

    /** Deletes the files whose batches were all archived up to a time. */
    public synchronized void deleteUpTo(long micros) throws IOException {
        if (Timestamps.instant(micros).atZone(ZoneOffset.UTC).getYear() < 2000) {
            return;
        }
        String lastDay = ArchiveFileName.dayOf(micros);
        synchronized (index) {
            Set<Path> withLaterBatches = new HashSet<>();
            for (Database database : databases.connected()) {
                index.readFrom(database.name(), ArchiveFileName.firstDayHolding(micros), record -> {
                    if (record.isShared()
                            && record.extent().lastMicros() > micros
                            && record.day().compareTo(lastDay) <= 0) {
                        withLaterBatches.add(index.fileOf(record));
                    }
                });
            }
            for (String day : days(index.root()).headSet(lastDay, true)) {
                for (String name : namesIn(index.root().resolve(day))) {
                    Path file = index.root().resolve(day).resolve(name);
                    boolean old = !day.equals(lastDay) || timeOf(name) <= micros;
                    if (old && !withLaterBatches.contains(file)) {
                        Files.deleteIfExists(file);
                    }
                }
                deleteIfEmpty(index.root(), day);
            }
        }
        afterDeleting(micros);
    }

    @Override
    public synchronized long usedBytes() {
        if (System.nanoTime() - staleAtNanos >= 0) {
            try {
                long bytes = 0;
                for (String day : days(index.root())) {
                    Path directory = index.root().resolve(day);
                    bytes += namesIn(directory).stream()
                            .mapToLong(name -> DiskUsage.of(directory.resolve(name)))
                            .sum();
                }
                usedBytes = bytes;
                staleAtNanos = System.nanoTime() + USAGE_AGE_NANOS;
            } catch (IOException failure) {
                throw TarnException.of("measure the archive", failure);
            }
        }
        return usedBytes;
    }

    @Override
    public synchronized long reclaim(long bytes) {
        long freed = 0;
        long files = 0;
        long lastMicros = Long.MIN_VALUE;
        try {
            for (Iterator<String> days = days(index.root()).iterator(); days.hasNext() && freed < bytes; ) {
                String day = days.next();
                synchronized (index) {
                    List<Map.Entry<Long, String>> oldestFirst = namesIn(
                                    index.root().resolve(day))
                            .stream()
                            .map(name -> Map.entry(timeOf(name), name))
                            .filter(file -> file.getKey() != Long.MAX_VALUE)
                            .sorted(Map.Entry.comparingByKey())
                            .toList();
                    for (int i = 0; i < oldestFirst.size() && freed < bytes; i++) {
                        Path file = index.root()
                                .resolve(day)
                                .resolve(oldestFirst.get(i).getValue());
                        freed += DiskUsage.of(file);
                        Files.deleteIfExists(file);
                        files++;
                        lastMicros = Math.max(lastMicros, oldestFirst.get(i).getKey());
                    }
                    deleteIfEmpty(index.root(), day);
                }
            }
            if (files > 0) {
                LOG.warn(
                        "Deleted the {} oldest archive files, {} bytes up to {}, to make room. Their rows are still stored.",
                        files,
                        freed,
                        Timestamps.instant(lastMicros));
                // A name has whole seconds.
                afterDeleting(lastMicros + TimeUnit.SECONDS.toMicros(1));
            }
        } catch (IOException | TarnException failure) {
            LOG.warn("Cannot finish making room in the archive: {}", failure.toString());
        }
        return freed;
    }

    private void afterDeleting(long micros) {
        staleAtNanos = System.nanoTime();
        expiry.requestFullPass();
        archiver.markDeletedUpTo(micros);
    }

    /** The greatest time for a file that the archive did not name. */
    private static long timeOf(String name) {
        return ArchiveFileName.microsOf(name).orElse(Long.MAX_VALUE);
    }

    /** The archive's directories, as {@code YY/MM/DD}. */
    static NavigableSet<String> days(Path root) throws IOException {
        NavigableSet<String> days = new TreeSet<>();
        addDays(root, root, days);
        return days;
    }

    private static void addDays(Path root, Path parent, Set<String> days) throws IOException {
        for (String name : names(
                parent, path -> String.valueOf(path.getFileName()).matches("\\d\\d") && Files.isDirectory(path))) {
            String day = root.relativize(parent.resolve(name)).toString();
            if (day.length() == DAY_LENGTH) {
                days.add(day);
            } else {
                addDays(root, parent.resolve(name), days);
            }
        }
    }

    static List<String> namesIn(Path day) throws IOException {
        return names(day, Files::isRegularFile);
    }

    private static List<String> names(Path directory, DirectoryStream.Filter<Path> filter) throws IOException {
        List<String> names = new ArrayList<>();
        try (DirectoryStream<Path> files = Files.newDirectoryStream(directory, filter)) {
            files.forEach(file -> names.add(String.valueOf(file.getFileName())));
        } catch (NoSuchFileException deletedMeanwhile) {
            // It has no files then.
        }
        return names;
    }

    /** Deletes a day's directory, and then its month's and its year's, as far as they are empty. */
    static void deleteIfEmpty(Path root, String day) throws IOException {
        try {
            for (int length = DAY_LENGTH; length > 0; length -= "/DD".length()) {
                Files.deleteIfExists(root.resolve(day.substring(0, length)));
            }
        } catch (DirectoryNotEmptyException notEmpty) {
            // Later files, and those that a user put there, are kept.
        }
    }
}
