package tarn.bench.measure;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/** The machine's processor time so far, and the part of it that a host gave to its other guests. */
public record CpuTime(long ticks, long stolen) {
    /** The first line of {@code /proc/stat} lists this many kinds of time, the last of them stolen. */
    private static final int KINDS = 8;

    public static CpuTime now() throws IOException {
        long[] ticks = Arrays.stream(
                        Files.readAllLines(Path.of("/proc/stat")).get(0).split(" +", -1))
                .skip(1)
                .limit(KINDS)
                .mapToLong(Long::parseLong)
                .toArray();
        return new CpuTime(Arrays.stream(ticks).sum(), ticks[KINDS - 1]);
    }

    public double percentStolenSince(CpuTime earlier) {
        return 100.0 * (stolen - earlier.stolen) / Math.max(1, ticks - earlier.ticks);
    }
}
