package tarn.node.disk;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Random;
import tarn.api.error.TarnException;

/** A file that holds room on one disk. Its owner calls one method at a time. */
record ReserveFile(Path path, Object disk, long size) {
    /** Left free where the reserve cannot be whole, for the logs and the ledger. */
    private static final long SLACK_BYTES = 512 << 10;

    private static final int BLOCK_BYTES = 256 << 10;

    /** The reserve takes at most a sixth of a small disk. */
    static ReserveFile in(Path directory, long wanted) throws IOException {
        long size = Math.min(wanted, directory.toFile().getTotalSpace() / 6);
        return new ReserveFile(directory.resolve("tarn.reserve"), diskOf(directory), size);
    }

    /** A value that is equal for all directories of one file system. */
    static Object diskOf(Path directory) {
        try {
            return Files.getAttribute(directory, "unix:dev");
        } catch (IOException failure) {
            throw TarnException.of("find the disk of " + directory, failure);
        }
    }

    long free() {
        return Objects.requireNonNull(path.getParent()).toFile().getUsableSpace();
    }

    /** Rows stop a quarter of the reserve before the end, so that logs and settings can still be written. */
    long freeNeededForRows() {
        return size + size / 4 - Math.min(size, held());
    }

    private long held() {
        return path.toFile().length();
    }

    void release() throws IOException {
        Files.deleteIfExists(path);
    }

    /** Takes back as much of its size as the disk has room for. */
    void fill() throws IOException {
        if (held() > size) {
            release();
        }
        long held = held();
        long room = free();
        // A program that takes all that is free must not wear the reserve away through the slack.
        long wanted = Math.min(size - held, Math.max(room - SLACK_BYTES, Math.min(room, size / 2 - held)));
        if (wanted <= 0) {
            return;
        }
        // Zeros would take no room on a file system that compresses.
        byte[] block = new byte[BLOCK_BYTES];
        new Random().nextBytes(block);
        try (OutputStream out = new FileOutputStream(path.toFile(), true)) {
            for (long left = wanted; left > 0; left -= block.length) {
                out.write(block, 0, (int) Math.min(left, block.length));
            }
        }
    }
}
