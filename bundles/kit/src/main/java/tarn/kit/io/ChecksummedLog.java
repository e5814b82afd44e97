package tarn.kit.io;

import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.FileNotFoundException;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.zip.CRC32C;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.node.Home;
import tarn.api.node.WorkDirectory;

/**
 * An append-only file of records, written without a sync. Each record is a line with a checksum, so a reader skips one
 * that a power cut or damage has corrupted, and finds the rest.
 */
public record ChecksummedLog(Path file) {
    private static final byte VERSION = 1;
    private static final int HEADER_BYTES = 1 + Integer.BYTES;

    /**
     * The directory for the logs of acknowledged commits. It lies outside the databases, so that it survives their
     * loss.
     */
    public static Path commitsDirectory(Home home) {
        return home.directory(WorkDirectory.DATA).resolve(".commits");
    }

    /** Returns the file's new size. */
    public long append(byte[] record) throws IOException {
        // Unlike a channel, this stream is not closed by an interrupt.
        try (FileOutputStream out = openToAppend()) {
            out.write(encodeLine(record));
        }
        return file.toFile().length();
    }

    /** Replaces all of the records and syncs the file. Returns the file's new size. */
    public long replace(List<byte[]> records) throws IOException {
        ByteArrayOutputStream content = new ByteArrayOutputStream();
        records.forEach(record -> content.writeBytes(encodeLine(record)));
        createDirectory();
        DurableFiles.writeSecret(file, content.toByteArray());
        return content.size();
    }

    /** Writes the records of a new log. */
    @FunctionalInterface
    public interface RecordWriter {
        void writeTo(ChecksummedLog log) throws IOException;
    }

    /** As {@link #replace}, for more records than memory may hold. The file is deleted if none is written. */
    public void rewrite(RecordWriter writer) throws IOException {
        Path temporary = file.resolveSibling("." + file.getFileName() + ".part");
        try {
            Files.deleteIfExists(temporary);
            writer.writeTo(new ChecksummedLog(temporary));
            if (Files.exists(temporary)) {
                DurableFiles.sync(temporary);
                DurableFiles.move(temporary, file);
            } else {
                Files.deleteIfExists(file);
            }
        } finally {
            Files.deleteIfExists(temporary);
        }
    }

    /** Uses a record. */
    @FunctionalInterface
    public interface RecordReader {
        void accept(byte[] record) throws IOException;
    }

    /** Passes the intact records to the reader, oldest first. A missing file has none. */
    public void read(RecordReader reader) throws IOException {
        BufferedReader lines;
        try {
            lines = Files.newBufferedReader(file, StandardCharsets.ISO_8859_1);
        } catch (NoSuchFileException nothingRecorded) {
            return;
        }
        try (lines) {
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                Optional<byte[]> record = decodeLine(line);
                if (record.isPresent()) {
                    reader.accept(record.get());
                }
            }
        }
    }

    private FileOutputStream openToAppend() throws IOException {
        try {
            return new FileOutputStream(file.toFile(), true);
        } catch (FileNotFoundException noDirectory) {
            createDirectory();
            return new FileOutputStream(file.toFile(), true);
        }
    }

    private void createDirectory() throws IOException {
        Files.createDirectories(
                Objects.requireNonNull(file.getParent()),
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    }

    /** The newline comes first, to separate the record from a torn one before it. */
    private static byte[] encodeLine(byte[] record) {
        ByteBuffer framed = ByteBuffer.allocate(HEADER_BYTES + record.length);
        framed.putInt(0).put(VERSION).put(record).putInt(0, checksum(framed.array()));
        return ("\n" + Base64.getEncoder().encodeToString(framed.array())).getBytes(StandardCharsets.ISO_8859_1);
    }

    private Optional<byte[]> decodeLine(String line) {
        byte[] framed;
        try {
            framed = Base64.getDecoder().decode(line);
        } catch (IllegalArgumentException corrupt) {
            return Optional.empty();
        }
        if (framed.length < HEADER_BYTES || ByteBuffer.wrap(framed).getInt() != checksum(framed)) {
            return Optional.empty();
        }
        if (framed[Integer.BYTES] != VERSION) {
            throw new TarnException(
                    ErrorCode.NEWER_FORMAT, file + " was written by a later version of Tarn. Upgrade this node.");
        }
        return Optional.of(Arrays.copyOfRange(framed, HEADER_BYTES, framed.length));
    }

    private static int checksum(byte[] framed) {
        CRC32C crc = new CRC32C();
        crc.update(framed, Integer.BYTES, framed.length - Integer.BYTES);
        return (int) crc.getValue();
    }
}
