package tarn.operator.archive;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import java.util.zip.CheckedOutputStream;
import java.util.zip.GZIPInputStream;
import tarn.api.node.Home;
import tarn.api.node.WorkDirectory;
import tarn.api.store.Receipt;
import tarn.columns.time.Timestamps;
import tarn.operator.archive.ArchivedBatch.ArchivePiece;

/**
 * Writes, checks and deletes the files under {@code archive/YY/MM/DD}, dated in UTC. Only one thread may write at a
 * time.
 */
final class ArchiveFiles {
    private static final DateTimeFormatter DAY_FORMAT =
            DateTimeFormatter.ofPattern("uu/MM/dd", Locale.ROOT).withZone(ZoneOffset.UTC);
    private static final int BUFFER_BYTES = 1 << 15;

    private final Home home;
    private final ArchiveIndex index;

    /** Writes the content of one archive file. */
    @FunctionalInterface
    interface ArchiveContent {
        /** Returns the byte range of each run of rows. */
        List<ArchivePiece> writeTo(OutputStream out) throws IOException;
    }

    ArchiveFiles(ArchiveIndex index) {
        this.home = index.home();
        this.index = index;
    }

    /**
     * The file is not synced. The rows are already durable, and a sweep rewrites a file that a power cut damaged.
     *
     * @param expectedBytes about how long the content is
     */
    void write(ArchiveFileName fileName, long expectedBytes, ArchiveContent content) throws IOException {
        Path target = pathOf(fileName);
        Path temporary = home.directory(WorkDirectory.TEMPORARY).resolve("archive.part");
        try {
            CRC32C crc = new CRC32C();
            List<ArchivePiece> pieces;
            try (OutputStream file = Files.newOutputStream(temporary);
                    OutputStream out = isCompressed(target)
                            ? LibdeflateOutputStream.gzip(file, expectedBytes)
                            : new BufferedOutputStream(file, BUFFER_BYTES)) {
                pieces = content.writeTo(new CheckedOutputStream(out, crc));
            }
            Path directory = Objects.requireNonNull(target.getParent());
            if (!Files.isDirectory(directory)) {
                Files.createDirectories(directory);
            }
            // Index first: a sweep detects a missing file, but not a missing index entry.
            String name =
                    home.directory(WorkDirectory.ARCHIVE).relativize(target).toString();
            index.add(fileName.dbms(), new ArchivedBatch(fileName.receipt(), name, crc.getValue(), pieces));
            Files.move(temporary, target, StandardCopyOption.REPLACE_EXISTING);
        } catch (IOException | RuntimeException failure) {
            Files.deleteIfExists(temporary);
            throw failure;
        }
    }

    boolean hasIntactCopy(String dbms, Receipt receipt) {
        return ArchiveFileName.candidates(dbms, receipt)
                .anyMatch(name -> checksum(pathOf(name)).isPresent());
    }

    /** The CRC-32C of a file's content; empty if there is none, or it cannot be read to its end. */
    static Optional<Long> checksum(Path file) {
        CRC32C crc = new CRC32C();
        try (InputStream in = open(file)) {
            long bytes = in.transferTo(new CheckedOutputStream(OutputStream.nullOutputStream(), crc));
            return bytes > 0 ? Optional.of(crc.getValue()) : Optional.empty();
        } catch (IOException missingOrDamaged) {
            return Optional.empty();
        }
    }

    /** A file's content, uncompressed. */
    static InputStream open(Path file) throws IOException {
        InputStream stored = Files.newInputStream(file);
        try {
            return isCompressed(file) ? new GZIPInputStream(stored, BUFFER_BYTES) : stored;
        } catch (IOException damaged) {
            stored.close();
            throw damaged;
        }
    }

    /** Deletes the files archived up to a time, and the directories left empty. */
    void deleteUpTo(long micros) throws IOException {
        Path root = home.directory(WorkDirectory.ARCHIVE);
        if (Timestamps.instant(micros).atZone(ZoneOffset.UTC).getYear() < 2000) {
            return;
        }
        String lastDay = DAY_FORMAT.format(Timestamps.instant(micros));
        String lastStamp = ArchiveFileName.STAMP_FORMAT.format(Timestamps.instant(micros));

        for (Path directory : datedDirectories(root)) {
            String day = root.relativize(directory).toString();
            if (day.length() == lastDay.length() && day.compareTo(lastDay) <= 0) {
                deleteFiles(directory, day.equals(lastDay) ? lastStamp : "");
            }
            if (day.compareTo(lastDay.substring(0, day.length())) < 0) {
                deleteIfEmpty(directory);
            }
        }
    }

    /** Lists each directory before its parent, so that they can be deleted in order. */
    private static List<Path> datedDirectories(Path root) throws IOException {
        try (Stream<Path> found = Files.find(
                root,
                3,
                (path, attributes) -> attributes.isDirectory()
                        && root.relativize(path).toString().matches("\\d\\d(/\\d\\d){0,2}"))) {
            return found.sorted(Comparator.reverseOrder()).toList();
        }
    }

    /** Deletes a day's files up to a stamp, or all of them if it is empty. */
    private static void deleteFiles(Path day, String lastStamp) throws IOException {
        try (var files = Files.newDirectoryStream(day, Files::isRegularFile)) {
            for (Path file : files) {
                Optional<String> stamp = ArchiveFileName.stampOf(String.valueOf(file.getFileName()));
                if (lastStamp.isEmpty() || (stamp.isPresent() && stamp.get().compareTo(lastStamp) <= 0)) {
                    Files.deleteIfExists(file);
                }
            }
        }
    }

    private static void deleteIfEmpty(Path directory) throws IOException {
        try {
            Files.deleteIfExists(directory);
        } catch (DirectoryNotEmptyException notEmpty) {
            // Files that a user put there are kept.
        }
    }

    private Path pathOf(ArchiveFileName name) {
        return home.directory(WorkDirectory.ARCHIVE)
                .resolve(DAY_FORMAT.format(Timestamps.instant(name.receipt().fileTimeMicros())))
                .resolve(name.text());
    }

    private static boolean isCompressed(Path file) {
        return ArchiveFileName.isGzip(file.toString());
    }
}
