package tarn.operator.archive;

import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.AtomicMoveNotSupportedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.zip.CRC32C;
import java.util.zip.CheckedOutputStream;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;
import tarn.api.node.WorkDirectory;
import tarn.api.store.Receipt;
import tarn.kit.io.DurableFiles;
import tarn.operator.archive.ArchiveRecord.ContentRange;
import tarn.operator.archive.ArchivedBatch.ArchivePiece;

/** Writes the files that hold one batch each, from one thread at a time, and reads all archive files. */
final class ArchiveFiles {
    private static final int BUFFER_BYTES = 1 << 15;

    /** More than any shared file holds. */
    private static final int MAX_SHARED_BYTES = 2 << 20;

    private final ArchiveIndex index;

    /** Writes the content of one archive file. */
    @FunctionalInterface
    interface ArchiveContent {
        /** Returns the byte range of each run of rows. */
        List<ArchivePiece> writeTo(OutputStream out) throws IOException;
    }

    ArchiveFiles(ArchiveIndex index) {
        this.index = index;
    }

    /**
     * The file is not synced. The rows are already durable, and a sweep rewrites a file that a power cut damaged.
     *
     * @param expectedBytes about how long the content is
     */
    void write(ArchiveFileName fileName, long expectedBytes, ArchiveContent content) throws IOException {
        Path target = pathOf(fileName);
        Path temporary = index.home().directory(WorkDirectory.TEMPORARY).resolve("archive.part");
        try {
            CRC32C crc = new CRC32C();
            List<ArchivePiece> pieces;
            try (OutputStream file = Files.newOutputStream(temporary);
                    OutputStream out = isCompressed(target)
                            ? LibdeflateOutputStream.gzip(file, expectedBytes)
                            : new BufferedOutputStream(file, BUFFER_BYTES)) {
                pieces = content.writeTo(new CheckedOutputStream(out, crc));
            }
            if (!pieces.isEmpty()) {
                ArchivePiece last = pieces.get(pieces.size() - 1);
                ContentRange range = new ContentRange(0, last.offset() + last.length(), crc.getValue(), false);
                synchronized (index) {
                    Files.createDirectories(Objects.requireNonNull(target.getParent()));
                    // Index first: a sweep detects a missing file, but not a missing index entry.
                    index.add(
                            fileName.dbms(),
                            new ArchiveRecord(
                                    fileName.path(), range, 0, List.of(new ArchivedBatch(fileName.receipt(), pieces))));
                    moveIntoPlace(temporary, target);
                }
            }
        } finally {
            Files.deleteIfExists(temporary);
        }
    }

    /** Replaces a file in one step, also if the archive has a disk of its own. */
    static void moveIntoPlace(Path temporary, Path target) throws IOException {
        try {
            Files.move(temporary, target, StandardCopyOption.ATOMIC_MOVE);
        } catch (AtomicMoveNotSupportedException otherDisk) {
            DurableFiles.write(target, out -> Files.copy(temporary, out));
        }
    }

    /** As much of a shared file's content as can be read. */
    static byte[] readShared(Path file) throws IOException {
        ByteArrayOutputStream content = new ByteArrayOutputStream();
        try (InputStream in = open(file)) {
            byte[] buffer = new byte[BUFFER_BYTES];
            for (int count = in.read(buffer);
                    count >= 0 && content.size() < MAX_SHARED_BYTES;
                    count = in.read(buffer)) {
                content.write(buffer, 0, count);
            }
        } catch (NoSuchFileException | ZipException | EOFException missingOrDamaged) {
            // The index has a checksum for each part.
        }
        return content.toByteArray();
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

    private Path pathOf(ArchiveFileName name) {
        return index.root().resolve(name.path());
    }

    private static boolean isCompressed(Path file) {
        return ArchiveFileName.isGzip(file.toString());
    }
}
