package tarn.launcher.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import tarn.launcher.client.NodeClient;
import tarn.launcher.config.HomeLayout;
import tarn.launcher.config.LaunchException;
import tarn.launcher.config.TarnInstallation;
import tarn.launcher.framework.LockedHome;

/** A node that the demo runs as a child process. It stops when the demo does, however that ends. */
final class DemoNode {
    private static final Duration TIMEOUT = Duration.ofMinutes(3);
    private static final long POLL_MILLIS = 100;

    private final String name;
    private final Path home;
    private final Process process;
    private final ByteArrayOutputStream output = new ByteArrayOutputStream();
    private final Thread outputReader;

    DemoNode(String name, Path home, List<String> flags) throws IOException {
        this.name = name;
        this.home = home;
        // Ctrl-C reaches every process of the terminal, and at the console it should only cancel a query.
        List<String> command = new ArrayList<>(List.of("sh", "-c", "trap '' INT; exec sh \"$@\"", "sh"));
        command.add(TarnInstallation.current().programs().resolve("bin/tarn").toString());
        command.addAll(List.of("run", "--name", name, "--home", home.toString()));
        command.addAll(flags);
        ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
        builder.environment().put("TARN_SUPERVISED", "true");
        process = builder.start();
        outputReader = new Thread(this::captureOutput, "demo-" + name);
        outputReader.setDaemon(true);
        outputReader.start();
    }

    NodeClient awaitReady() throws IOException, InterruptedException {
        long deadline = System.nanoTime() + TIMEOUT.toNanos();
        while (process.isAlive() && System.nanoTime() - deadline < 0) {
            Optional<NodeClient> client = isListening() ? NodeClient.forHome(home) : Optional.empty();
            if (client.isPresent()) {
                awaitReply(client.get(), "get status", "running");
                return client.get();
            }
            Thread.sleep(POLL_MILLIS);
        }
        throw failure("did not start");
    }

    /** Repeats a command until its reply contains the expected text. */
    void awaitReply(NodeClient client, String command, String expected) throws InterruptedException {
        long deadline = System.nanoTime() + TIMEOUT.toNanos();
        while (client.tryExec(command).filter(reply -> reply.contains(expected)).isEmpty()) {
            if (!process.isAlive() || System.nanoTime() - deadline > 0) {
                throw failure("did not answer '" + command + "'");
            }
            Thread.sleep(POLL_MILLIS);
        }
    }

    void putRows(NodeClient client, String dbms, String table, String rows) throws IOException {
        HttpURLConnection put = (HttpURLConnection) client.url().toURL().openConnection(Proxy.NO_PROXY);
        put.setRequestMethod("PUT");
        Map.of(
                        "dbms",
                        dbms,
                        "table",
                        table,
                        "Authorization",
                        "Bearer " + client.token(),
                        "Content-Type",
                        "application/json")
                .forEach(put::setRequestProperty);
        put.setDoOutput(true);
        try (OutputStream body = put.getOutputStream()) {
            body.write(rows.getBytes(UTF_8));
        }
        if (put.getResponseCode() != HttpURLConnection.HTTP_OK) {
            throw LaunchException.failure("The node " + name + " refused the readings: "
                    + new String(put.getErrorStream().readAllBytes(), UTF_8));
        }
    }

    void beginStop() {
        process.destroy();
    }

    int awaitExit() throws InterruptedException {
        return process.waitFor();
    }

    /**
     * Checks the lock and the file's age too, since an earlier run leaves its address and another demo may hold the
     * home.
     */
    private boolean isListening() throws IOException {
        Path address = HomeLayout.restAddressFile(home);
        return LockedHome.lockOwnerPid(home).equals(Optional.of(process.pid()))
                && Files.exists(address)
                && Files.getLastModifiedTime(address).compareTo(Files.getLastModifiedTime(HomeLayout.lockFile(home)))
                        >= 0;
    }

    private void captureOutput() {
        try {
            process.getInputStream().transferTo(output);
        } catch (IOException closedByStop) {
            // Stopping the process closes its streams, and its log has the rest.
        }
    }

    private LaunchException failure(String what) throws InterruptedException {
        outputReader.join(POLL_MILLIS);
        return LaunchException.failure("The node %s %s. Its log is in %s.%n%s"
                .formatted(
                        name, what, home.resolve("logs"), output.toString(UTF_8).strip()));
    }
}
