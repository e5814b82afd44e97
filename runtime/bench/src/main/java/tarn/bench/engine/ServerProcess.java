package tarn.bench.engine;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import tarn.bench.measure.RepeatTimer;

/** A process that the benchmark starts, with a directory and a block of ports of its own. */
public final class ServerProcess implements AutoCloseable {
    private static final Duration IDLE_WINDOW = Duration.ofMillis(300);

    private final Path directory;
    private final int port;
    private @Nullable Process process;

    ServerProcess(Path directory, int port) {
        this.directory = directory;
        this.port = port;
    }

    public Path directory() {
        return directory;
    }

    public int port() {
        return port;
    }

    void launch(List<String> command, Map<String, String> environment) throws IOException {
        launch(
                        command,
                        environment,
                        ProcessBuilder.Redirect.appendTo(
                                directory.resolve("output").toFile()))
                .getOutputStream()
                .close();
    }

    Process launch(List<String> command, Map<String, String> environment, ProcessBuilder.Redirect output)
            throws IOException {
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .redirectOutput(output);
        builder.environment().putAll(environment);
        process = builder.start();
        return process;
    }

    /** Takes a stopped server's files out of the system's cache, which lets go only of pages that are on disk. */
    public void evictFiles() throws IOException, InterruptedException {
        for (Path file : ServerGroup.files(directory)) {
            try (FileChannel channel = FileChannel.open(file)) {
                channel.force(false);
            }
            launch(List.of("dd", "if=" + file, "iflag=nocache", "count=0", "status=none"), Map.of());
            awaitSuccess();
        }
    }

    /** Waits for a check that passes once the server is ready, unless it exits first. */
    void awaitReady(Callable<Boolean> ready) throws IOException, InterruptedException {
        RepeatTimer.await(directory + " to start", () -> !running().isAlive() || ready.call());
        if (!running().isAlive()) {
            throw new IOException("The server exited: " + Files.readString(directory.resolve("output")));
        }
    }

    void awaitSuccess() throws IOException, InterruptedException {
        if (running().waitFor() != 0) {
            throw new IOException("The program failed: " + Files.readString(directory.resolve("output")));
        }
    }

    /** Waits out background work, such as compaction, so that it is not billed to the next measurement. */
    public void awaitIdle() throws InterruptedException {
        RepeatTimer.await(directory + " to fall idle", () -> {
            Duration before = cpuTime();
            Thread.sleep(IDLE_WINDOW.toMillis());
            return cpuTime().minus(before).compareTo(IDLE_WINDOW.dividedBy(10)) < 0;
        });
    }

    private Duration cpuTime() {
        return running().info().totalCpuDuration().orElseThrow();
    }

    public double residentMegabytes() throws IOException {
        return Files.readAllLines(Path.of("/proc", Long.toString(running().pid()), "status")).stream()
                .filter(line -> line.startsWith("VmRSS:"))
                .mapToDouble(line -> Long.parseLong(line.replaceAll("\\D", "")) / 1024.0)
                .sum();
    }

    /** Sends a signal by name, such as STOP or KILL. */
    public void signal(String name) throws IOException, InterruptedException {
        new ProcessBuilder("kill", "-" + name, Long.toString(running().pid()))
                .start()
                .waitFor();
    }

    private Process running() {
        return Objects.requireNonNull(process);
    }

    @Override
    public void close() {
        if (process != null) {
            process.destroy();
            process.onExit()
                    .completeOnTimeout(process, 20, TimeUnit.SECONDS)
                    .join()
                    .destroyForcibly()
                    .onExit()
                    .join();
        }
    }
}
