package tarn.itests.node;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tarn.itests.harness.NodeRestClient.eventually;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import tarn.itests.harness.Checkout;
import tarn.itests.harness.RequiredPrograms;
import tarn.itests.harness.TarnNode;

/** A program that a test types into and reads from. */
final class InteractiveProcess implements AutoCloseable {
    private final Process process;
    private final ByteArrayOutputStream printed = new ByteArrayOutputStream();
    private int read;

    private InteractiveProcess(List<String> command) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
        builder.environment().putAll(Map.of("TERM", "xterm", "SHELL", "/bin/sh", "JAVA_OPTS", TarnNode.QUICK_JVM));
        process = builder.start();
        Thread reader = new Thread(() -> {
            try {
                process.getInputStream().transferTo(printed);
            } catch (IOException closed) {
                // The program was stopped.
            }
        });
        reader.setDaemon(true);
        reader.start();
    }

    static InteractiveProcess piped(String... arguments) throws IOException {
        return new InteractiveProcess(Stream.concat(Stream.of(Checkout.LAUNCHER.toString()), Stream.of(arguments))
                .toList());
    }

    /** Runs the launcher on a pseudo-terminal, which util-linux's {@code script} provides. */
    static InteractiveProcess onTerminal(String... arguments) throws IOException {
        String line = "stty cols 200 rows 50; exec '" + Checkout.LAUNCHER + "' '" + String.join("' '", arguments) + "'";
        return new InteractiveProcess(List.of(RequiredPrograms.require("script"), "-qefc", line, "/dev/null"));
    }

    InteractiveProcess type(String keys) throws IOException {
        process.getOutputStream().write(keys.getBytes(UTF_8));
        process.getOutputStream().flush();
        return this;
    }

    /** Waits for a text that comes after the last one expected. */
    InteractiveProcess expect(String text) {
        eventually()
                .untilAsserted(() -> assertTrue(output().indexOf(text, read) >= 0, () -> text + " in:\n" + output()));
        read = output().indexOf(text, read) + text.length();
        return this;
    }

    String output() {
        return printed.toString(UTF_8);
    }

    ProcessHandle handle() {
        return process.toHandle();
    }

    int awaitExit() {
        eventually().until(() -> !process.isAlive());
        return process.exitValue();
    }

    @Override
    public void close() {
        List<ProcessHandle> started = process.descendants().toList();
        process.destroyForcibly().onExit().join();
        started.forEach(ProcessHandle::destroyForcibly);
    }
}
