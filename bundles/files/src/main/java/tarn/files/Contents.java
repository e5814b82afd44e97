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
import tarn.kit.DurableFiles;

/** Writes one file from another. The result appears whole or not at all. */
final class Contents {
    static final int CHUNK = 64 << 10;

    private Contents() {}

    static void copy(Path from, Path to, Cancellation cancellation) throws IOException {
        try (InputStream in = Files.newInputStream(from)) {
            DurableFiles.write(to, out -> transfer(in, out, cancellation));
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
                    transfer(in, packed, cancellation);
                }
            });
        }
    }

    static void decompress(Path from, Path to, Cancellation cancellation) throws IOException {
        try (InputStream packed = Files.newInputStream(from);
                InputStream in = new GZIPInputStream(packed, CHUNK)) {
            DurableFiles.write(to, out -> transfer(in, out, cancellation));
        } catch (ZipException | EOFException damaged) {
            throw Failures.file(from + " is not a whole gzip file, so nothing was written. Check where it came from.");
        }
    }

    private static void transfer(InputStream in, OutputStream out, Cancellation cancellation) throws IOException {
        byte[] chunk = new byte[CHUNK];
        for (int length = in.read(chunk); length >= 0; length = in.read(chunk)) {
            cancellation.check();
            out.write(chunk, 0, length);
        }
    }
}
