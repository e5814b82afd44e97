package tarn.jdbc;

import java.io.File;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;

/** The driver unpacks its native library on first use, and never tries again if that fails. */
public final class SqliteLibrary {
    private static final long UNPACKED_BYTES = 2 << 20;

    private static volatile boolean roomFound;

    private SqliteLibrary() {}

    /** Call it before opening a connection, so that a full disk does not leave SQLite unusable until a restart. */
    public static void requireRoomToLoad() {
        if (roomFound) {
            return;
        }
        File directory = new File(System.getProperty("org.sqlite.tmpdir", System.getProperty("java.io.tmpdir")));
        if (directory.getTotalSpace() > 0 && directory.getUsableSpace() < UNPACKED_BYTES) {
            throw new TarnException(
                    ErrorCode.DISK_FULL,
                    "Cannot unpack SQLite in " + directory + ": the disk is full. Free some space and try again.");
        }
        roomFound = true;
    }
}
