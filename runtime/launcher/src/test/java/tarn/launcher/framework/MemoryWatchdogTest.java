package tarn.launcher.framework;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each case runs in a JVM of its own, with a heap of 16 MB. */
class MemoryWatchdogTest {
    @ParameterizedTest
    @CsvSource({"request, 0", "thread, 1", "initialiser, 1", "selector, 1", "leak, 1"})
    void aProcessEndsUnlessItHasRecovered(String scenario, int status) throws IOException, InterruptedException {
        Process process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin/java").toString(),
                        "-Xmx16m",
                        "-XX:+UseSerialGC",
                        "-cp",
                        System.getProperty("java.class.path"),
                        OutOfMemoryProcess.class.getName(),
                        scenario)
                .redirectErrorStream(true)
                .start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertEquals(status, process.waitFor(), output);
        assertEquals(status != 0, output.contains("The node has run out of memory"), output);
    }

    static final class OutOfMemoryProcess {
        private static final List<long[]> KEPT = new ArrayList<>();

        public static void main(String[] scenario) throws InterruptedException {
            MemoryWatchdog.start(Duration.ofMillis(300));
            switch (scenario[0]) {
                case "request" -> survive("tarn.http", OutOfMemoryProcess::askTooMuch);
                case "initialiser" -> survive("tarn.http", () -> KEPT.add(OversizedInitialiser.TABLE));
                case "selector" -> survive("org.eclipse.jetty.io.ManagedSelector", OutOfMemoryProcess::askTooMuch);
                case "thread" -> new Thread(OutOfMemoryProcess::askTooMuch).start();
                default -> leak();
            }
            Thread.sleep(scenario[0].equals("request") ? 600 : 60_000);
        }

        private static void survive(String logger, Runnable work) {
            try {
                work.run();
            } catch (OutOfMemoryError failure) {
                Logger.getLogger(logger).log(Level.WARNING, "Failed", failure);
            }
        }

        private static void askTooMuch() {
            KEPT.add(new long[1 << 24]);
        }

        private static void leak() {
            try {
                while (KEPT.size() < 10_000) {
                    KEPT.add(new long[1 << 12]);
                }
            } catch (OutOfMemoryError full) {
                for (int i = 0; i < 8; i++) {
                    KEPT.remove(KEPT.size() - 1);
                }
            }
        }
    }

    private static final class OversizedInitialiser {
        static final long[] TABLE = new long[1 << 24];
    }
}
