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
import tarn.kit.DurableFiles;

/** Writes one file from another. The result appears whole or not at all. */
final class Contents {
    static final int CHUNK = 64 << 10;

    private Contents() {}

    static void copy(Path from, Path to, Cancellation cancellation) throws IOException {
        try (InputStream in = Files.newInputStream(from)) {
            DurableFiles.write(to, out -> transfer(in, out, Long.MAX_VALUE, cancellation));
        }
    }

    static void move(Path from, Path to, Cancellation cancellation) throws IOException {
        try {
            DurableFiles.move(from, to);
        } catch (AtomicMoveNotSupportedException anotherDisk) {
            copy(from, to, cancellation);
            Files.delete(from);
        }
    }

    static void compress(Path from, Path to, Cancellation cancellation) throws IOException {
        try (InputStream in = Files.newInputStream(from)) {
            DurableFiles.write(to, out -> {
                try (OutputStream packed = new GZIPOutputStream(out, CHUNK)) {
                    transfer(in, packed, Long.MAX_VALUE, cancellation);
                }
            });
        }
    }

    static void decompress(Path from, Path to, long mostBytes, Cancellation cancellation) throws IOException {
        try (InputStream packed = Files.newInputStream(from);
                InputStream in = new GZIPInputStream(packed, CHUNK)) {
            DurableFiles.write(to, out -> {
                if (!transfer(in, out, mostBytes, cancellation)) {
                    // The disk is the one that the databases write to.
                    throw new TarnException(
                            ErrorCode.TOO_LARGE,
                            from + " unpacks to more than " + mostBytes
                                    + " bytes, so nothing was written. To allow it, raise tarn.limit.unpacked.");
                }
            });
        } catch (ZipException | EOFException damaged) {
            throw Failures.file(from + " is not a whole gzip file, so nothing was written. Check where it came from.");
        }
    }

    /** False if there are more bytes than that. */
    private static boolean transfer(InputStream in, OutputStream out, long mostBytes, Cancellation cancellation)
            throws IOException {
        byte[] chunk = new byte[CHUNK];
        long left = mostBytes;
        for (int length = in.read(chunk); length >= 0; length = in.read(chunk)) {
            cancellation.check();
            left -= length;
            if (left < 0) {
                return false;
            }
            out.write(chunk, 0, length);
        }
        return true;
    }
}
