package tarn.itests.faults.kinds;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.util.Random;

/** Bits flip anywhere in a database file: in chunks, summaries, receipts or SQLite's own structure. */
final class BitFlips extends FileDamage {
    private static final int FLIPS = 3;
    private static final int TRIES = 10_000;

    BitFlips(FaultContext on) {
        super(on, "");
    }

    /** After a kill, the log's newer pages would hide most flips. */
    @Override
    boolean cleanStop() {
        return true;
    }

    @Override
    String damage(RandomAccessFile file, Random random) throws IOException {
        StringBuilder flipped = new StringBuilder("bytes");
        for (int tries = 0, flips = 0; tries < TRIES && flips < FLIPS; tries++) {
            long at = random.nextLong(file.length());
            file.seek(at);
            int old = file.read();
            // Most zeros are unused space.
            if (old != 0) {
                int bit = 1 << random.nextInt(Byte.SIZE);
                file.seek(at);
                file.write(old ^ bit);
                flipped.append(' ').append(at).append('^').append(bit);
                flips++;
            }
        }
        return flipped + " of " + file.length();
    }
}
