package tarn.itests;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tarn.itests.harness.NodeClient.eventually;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import tarn.itests.harness.Checkout;
import tarn.itests.harness.Programs;
import tarn.itests.harness.TarnNode;

/** A program that a test types into and reads from. */
final class Dialogue implements AutoCloseable {
    private final Process process;
    private final ByteArrayOutputStream printed = new ByteArrayOutputStream();
    private int read;

    private Dialogue(List<String> command) throws IOException {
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

    static Dialogue piped(String... arguments) throws IOException {
        return new Dialogue(Stream.concat(Stream.of(Checkout.LAUNCHER.toString()), Stream.of(arguments))
                .toList());
    }

    /** Runs the launcher on a pseudo-terminal, which util-linux's {@code script} provides. */
    static Dialogue onTerminal(String... arguments) throws IOException {
        String line = "stty cols 200 rows 50; exec '" + Checkout.LAUNCHER + "' '" + String.join("' '", arguments) + "'";
        return new Dialogue(List.of(Programs.require("script"), "-qefc", line, "/dev/null"));
    }

    Dialogue type(String keys) throws IOException {
        process.getOutputStream().write(keys.getBytes(UTF_8));
        process.getOutputStream().flush();
        return this;
    }

    /** Waits for a text that comes after the last one expected. */
    Dialogue expect(String text) {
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
