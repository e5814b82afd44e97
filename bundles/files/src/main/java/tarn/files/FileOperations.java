package tarn.files;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.AtomicMoveNotSupportedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import java.util.zip.ZipException;
import tarn.api.command.Cancellation;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.kit.io.DurableFiles;

/** Copies, moves, compresses and decompresses one file. The target is written atomically. */
final class FileOperations {
    static final int BUFFER_BYTES = 64 << 10;

    private FileOperations() {}

    static void copy(Path from, Path to, Cancellation cancellation) throws IOException {
        try (InputStream in = Files.newInputStream(from)) {
            DurableFiles.write(to, out -> transfer(in, out, Long.MAX_VALUE, cancellation));
        }
    }

    static void move(Path from, Path to, Cancellation cancellation) throws IOException {
        try {
            DurableFiles.move(from, to);
        } catch (AtomicMoveNotSupportedException otherFileSystem) {
            copy(from, to, cancellation);
            Files.delete(from);
        }
    }

    static void compress(Path from, Path to, Cancellation cancellation) throws IOException {
        try (InputStream in = Files.newInputStream(from)) {
            DurableFiles.write(to, out -> {
                try (OutputStream compressed = new GZIPOutputStream(out, BUFFER_BYTES)) {
                    transfer(in, compressed, Long.MAX_VALUE, cancellation);
                }
            });
        }
    }

    static void decompress(Path from, Path to, long maxBytes, Cancellation cancellation) throws IOException {
        try (InputStream compressed = Files.newInputStream(from);
                InputStream in = new GZIPInputStream(compressed, BUFFER_BYTES)) {
            DurableFiles.write(to, out -> {
                if (!transfer(in, out, maxBytes, cancellation)) {
                    // The limit keeps a decompression bomb from filling the disk that the databases use.
                    throw new TarnException(
                            ErrorCode.TOO_LARGE,
                            from + " unpacks to more than " + maxBytes
                                    + " bytes, so nothing was written. To allow it, raise tarn.limit.unpacked.");
                }
            });
        } catch (ZipException | EOFException damaged) {
            throw FileErrors.withMessage(
                    from + " is not a whole gzip file, so nothing was written. Check where it came from.");
        }
    }

    /** Copies the stream. Returns false, and stops, if it is longer than {@code maxBytes}. */
    private static boolean transfer(InputStream in, OutputStream out, long maxBytes, Cancellation cancellation)
            throws IOException {
        byte[] buffer = new byte[BUFFER_BYTES];
        long remaining = maxBytes;
        for (int length = in.read(buffer); length >= 0; length = in.read(buffer)) {
            cancellation.check();
            remaining -= length;
            if (remaining < 0) {
                return false;
            }
            out.write(buffer, 0, length);
        }
        return true;
    }
}
