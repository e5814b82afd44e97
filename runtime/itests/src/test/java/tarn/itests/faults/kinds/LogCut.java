package tarn.itests.faults.kinds;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.util.Random;

/** SQLite's log loses its end, as on a disk that only pretends to sync. */
final class LogCut extends FileDamage {
    LogCut(FaultContext on) {
        super(on, "-wal");
    }

    @Override
    boolean cleanStop() {
        return false;
    }

    @Override
    String damage(RandomAccessFile file, Random random) throws IOException {
        long length = file.length();
        file.setLength(random.nextLong(length + 1));
        return "to " + file.length() + " of " + length + " bytes";
    }
}
