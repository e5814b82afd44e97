package tarn.itests.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A program that has run to its end, with what it wrote to both streams. */
public record ProcessResult(int status, String output) {

    /** Runs the checkout's launcher. */
    public static ProcessResult tarn(String... arguments) {
        return run(Stream.concat(Stream.of(Checkout.LAUNCHER.toString()), Stream.of(arguments))
                .toArray(String[]::new));
    }

    public static ProcessResult run(String... command) {
        return run(new ProcessBuilder(command));
    }

    public static ProcessResult run(ProcessBuilder builder) {
        builder.redirectErrorStream(true);
        builder.environment().put("JAVA_OPTS", TarnNode.QUICK_JVM);
        try {
            Process process = builder.start();
            process.getOutputStream().close();
            CompletableFuture.delayedExecutor(NodeRestClient.PATIENCE.toSeconds(), TimeUnit.SECONDS)
                    .execute(process::destroyForcibly);
            String output = new String(process.getInputStream().readAllBytes(), UTF_8);
            return new ProcessResult(process.onExit().join().exitValue(), output);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Asserts exit status 0. */
    public ProcessResult ok() {
        assertEquals(0, status, output);
        return this;
    }
}
