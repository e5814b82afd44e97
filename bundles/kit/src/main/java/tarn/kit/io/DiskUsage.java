package tarn.kit.io;

import java.nio.file.Path;

/** What deleting a file gives back. */
public final class DiskUsage {
    private static final long BLOCK_BYTES = 4 << 10;

    private DiskUsage() {}

    /** A file's size in whole blocks; 0 if there is no such file. */
    public static long of(Path file) {
        return (file.toFile().length() + BLOCK_BYTES - 1) / BLOCK_BYTES * BLOCK_BYTES;
    }
}
