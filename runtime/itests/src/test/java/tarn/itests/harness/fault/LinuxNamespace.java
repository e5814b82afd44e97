package tarn.itests.harness.fault;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;

/** A Linux namespace in which the test's user is root. It lasts until it is closed or the test's process ends. */
final class LinuxNamespace implements AutoCloseable {
    private final String kind;
    private final Process holder;

    /**
     * Skips the test on a system that lets no ordinary user make one.
     *
     * @param kind {@code --net} or {@code --mount}
     * @param setUp a shell command to run inside first
     */
    LinuxNamespace(String kind, String setUp) {
        this.kind = kind;
        String script = setUp + " && echo up && exec cat";
        try {
            holder = new ProcessBuilder("sh", "-c", "exec unshare --map-root-user $0 sh -c \"$1\"", kind, script)
                    .redirectErrorStream(true)
                    .start();
            String said = holder.inputReader(UTF_8).readLine();
            assumeTrue("up".equals(said), "Cannot make a namespace with unshare " + kind + ": " + said);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The words that run a command inside. */
    List<String> enter() {
        return List.of("nsenter", "--target", Long.toString(holder.pid()), "--user", kind, "--preserve-credentials");
    }

    /** The root directory as it looks from inside. */
    Path root() {
        return Path.of("/proc", Long.toString(holder.pid()), "root");
    }

    @Override
    public void close() {
        holder.destroy();
    }
}
