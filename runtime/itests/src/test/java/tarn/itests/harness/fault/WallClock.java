package tarn.itests.harness.fault;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import tarn.itests.harness.Checkout;
import tarn.itests.harness.ProcessResult;
import tarn.itests.harness.RequiredPrograms;

/**
 * A node's wall clock, which a test may step while the node runs. Its files' times stay true, and so does its
 * monotonic clock unless time is {@linkplain #pass passed}.
 */
public final class WallClock {
    public static final Duration YEAR = Duration.ofDays(365);

    private final Path library;
    private final Path offsetFile;
    private final LongBuffer offset;

    /** Skips the test where there is no C compiler. */
    public WallClock(Path directory) {
        assumeTrue(Files.exists(Path.of("/usr/include/dlfcn.h")), "The C library's headers are not installed");
        library = directory.resolve("wall-clock.so");
        offsetFile = directory.resolve("wall-clock.offset");
        String source =
                Checkout.ROOT.resolve("runtime/itests/src/test/c/wall-clock.c").toString();
        ProcessResult.run(RequiredPrograms.require("gcc"), "-shared", "-fPIC", "-O", "-o", library.toString(), source)
                .ok();
        try (FileChannel file = FileChannel.open(offsetFile, CREATE, READ, WRITE)) {
            offset = file.map(FileChannel.MapMode.READ_WRITE, 0, 2 * Long.BYTES)
                    .order(ByteOrder.nativeOrder())
                    .asLongBuffer();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Moves the clock at once, by whole seconds: forward, or back for a negative amount. It stays so over restarts. */
    public void step(Duration amount) {
        offset.put(0, offset().plus(amount).toSeconds());
    }

    /** Lets time pass at once, on the monotonic clock too. Every time-out that is running ends. */
    public void pass(Duration amount) {
        offset.put(1, offset.get(1) + amount.toSeconds());
        step(amount);
    }

    /** How far the clock is ahead of the true time. */
    public Duration offset() {
        return Duration.ofSeconds(offset.get(0));
    }

    public Map<String, String> environment() {
        return Map.of("LD_PRELOAD", library.toString(), "WALL_CLOCK_OFFSET", offsetFile.toString());
    }
}
