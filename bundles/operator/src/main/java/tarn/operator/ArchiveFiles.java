package tarn.operator;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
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
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import java.util.zip.CheckedOutputStream;
import java.util.zip.Deflater;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import tarn.api.node.Home;
import tarn.api.node.WorkDirectory;
import tarn.api.store.Receipt;
import tarn.columns.time.Timestamps;
import tarn.operator.ArchivedBatch.Piece;

/** The files under {@code archive/YY/MM/DD}, dated in UTC. One thread at a time writes them. */
final class ArchiveFiles {
    private static final DateTimeFormatter DAY =
            DateTimeFormatter.ofPattern("uu/MM/dd", Locale.ROOT).withZone(ZoneOffset.UTC);
    private static final DateTimeFormatter STAMP =
            DateTimeFormatter.ofPattern("uuMMddHHmmss", Locale.ROOT).withZone(ZoneOffset.UTC);
    private static final Pattern STAMPED = Pattern.compile(".*\\.(\\d{12})\\.json(\\.gz)?");
    private static final Pattern UNSAFE = Pattern.compile("[^A-Za-z0-9_-]");
    private static final int LONGEST_NAME = 255;
    private static final int BUFFER = 1 << 15;

    private final Home home;
    private final ArchiveIndex index;

    /** What goes into a file. */
    @FunctionalInterface
    interface Content {
        /** Returns which of the bytes give which rows. */
        List<Piece> writeTo(OutputStream out) throws IOException;
    }

    ArchiveFiles(ArchiveIndex index) {
        this.home = index.home();
        this.index = index;
    }

    /** Not forced to disk: the rows are, and a copy that a power cut damages is found and written again. */
    void write(String dbms, Receipt receipt, boolean asReceived, Content content) throws IOException {
        Path target = path(dbms, receipt, asReceived);
        Path draft = home.directory(WorkDirectory.TEMPORARY).resolve("archive.part");
        try {
            CRC32C crc = new CRC32C();
            List<Piece> pieces;
            try (OutputStream file = Files.newOutputStream(draft);
                    OutputStream out =
                            compressed(target) ? new FastGzip(file) : new BufferedOutputStream(file, BUFFER)) {
                pieces = content.writeTo(new CheckedOutputStream(out, crc));
            }
            Path directory = Objects.requireNonNull(target.getParent());
            if (!Files.isDirectory(directory)) {
                Files.createDirectories(directory);
            }
            // The entry goes first: a sweep writes a file that is missing, but would not miss an entry.
            String name =
                    home.directory(WorkDirectory.ARCHIVE).relativize(target).toString();
            index.add(dbms, new ArchivedBatch(receipt, name, crc.getValue(), pieces));
            Files.move(draft, target, StandardCopyOption.REPLACE_EXISTING);
        } catch (IOException | RuntimeException failure) {
            Files.deleteIfExists(draft);
            throw failure;
        }
    }

    boolean intact(String dbms, Receipt receipt) {
        return checksum(path(dbms, receipt, true)).isPresent()
                || checksum(path(dbms, receipt, false)).isPresent();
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
            return compressed(file) ? new GZIPInputStream(stored, BUFFER) : stored;
        } catch (IOException damaged) {
            stored.close();
            throw damaged;
        }
    }

    /** Deletes what was archived up to a time, with the directories that this empties, and counts the files. */
    long deleteUpTo(long micros) throws IOException {
        Path root = home.directory(WorkDirectory.ARCHIVE);
        if (Timestamps.instant(micros).atZone(ZoneOffset.UTC).getYear() < 2000) {
            return 0;
        }
        String lastDay = DAY.format(Timestamps.instant(micros));
        String lastStamp = STAMP.format(Timestamps.instant(micros));
        long deleted = 0;
        for (Path directory : datedDirectories(root)) {
            String day = root.relativize(directory).toString();
            if (day.length() == lastDay.length() && day.compareTo(lastDay) <= 0) {
                deleted += deleteFiles(directory, day.equals(lastDay) ? lastStamp : "");
            }
            if (day.compareTo(lastDay.substring(0, day.length())) < 0) {
                deleteIfEmpty(directory);
            }
        }
        return deleted;
    }

    /** Days before their months, and months before their years. */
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
    private static long deleteFiles(Path day, String lastStamp) throws IOException {
        long deleted = 0;
        try (var files = Files.newDirectoryStream(day, Files::isRegularFile)) {
            for (Path file : files) {
                Matcher name = STAMPED.matcher(String.valueOf(file.getFileName()));
                boolean old =
                        lastStamp.isEmpty() || (name.matches() && name.group(1).compareTo(lastStamp) <= 0);
                deleted += old && Files.deleteIfExists(file) ? 1 : 0;
            }
        }
        return deleted;
    }

    private static void deleteIfEmpty(Path directory) throws IOException {
        try {
            Files.deleteIfExists(directory);
        } catch (DirectoryNotEmptyException holdsSomethingElse) {
            // What a user has put there stays.
        }
    }

    /** Stored rows are mapped already. A policy in their name would map them again if the copy were loaded. */
    private Path path(String dbms, Receipt receipt, boolean asReceived) {
        String start = dbms + "." + receipt.table();
        String end = String.join(
                ".",
                Integer.toString(receipt.batch().member()),
                Long.toString(receipt.batch().id()),
                STAMP.format(Timestamps.instant(receipt.fileTimeMicros())),
                receipt.notes().get(Filing.ARCHIVE));
        int used = start.getBytes(StandardCharsets.UTF_8).length
                + receipt.hash().length()
                + end.length()
                + "....".length();
        int each = Math.max(1, (LONGEST_NAME - used) / 2);
        String name = String.join(
                ".",
                start,
                section(receipt.source(), each),
                receipt.hash(),
                section(asReceived ? receipt.instructions() : "", each),
                end);
        return home.directory(WorkDirectory.ARCHIVE)
                .resolve(DAY.format(Timestamps.instant(receipt.fileTimeMicros())))
                .resolve(name);
    }

    /** A sender's text as one section of a file name. */
    private static String section(String text, int longest) {
        String safe = UNSAFE.matcher(text).replaceAll("_");
        return safe.isEmpty() ? "0" : safe.substring(0, Math.min(longest, safe.length()));
    }

    private static boolean compressed(Path file) {
        return file.toString().endsWith(".gz");
    }

    private static final class FastGzip extends GZIPOutputStream {
        FastGzip(OutputStream out) throws IOException {
            super(out, BUFFER);
            def.setLevel(Deflater.BEST_SPEED);
        }
    }
}
