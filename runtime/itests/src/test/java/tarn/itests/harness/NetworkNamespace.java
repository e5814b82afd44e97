package tarn.itests.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.util.stream.Stream;

/** A network of its own, with no way out, in which one address is not a loopback one. */
public final class NetworkNamespace implements AutoCloseable {
    public static final String ADDRESS = "10.99.0.1";

    private final Process holder;

    /** Skips the test on a system that lets no ordinary user make one. */
    public NetworkNamespace() throws IOException {
        String setUp = "ip link set lo up && ip address add " + ADDRESS + "/32 dev lo && echo up && exec cat";
        holder = new ProcessBuilder("sh", "-c", "exec unshare --map-root-user --net sh -c \"$0\"", setUp)
                .redirectErrorStream(true)
                .start();
        String said = holder.inputReader(UTF_8).readLine();
        assumeTrue("up".equals(said), "Cannot make a network namespace: " + said);
    }

    /** Makes a node launch inside. Only {@link #curl} can then reach it. */
    public TarnNode adopt(TarnNode node) {
        return node.launcher(inside(Checkout.LAUNCHER.toString()));
    }

    /** What curl printed, followed by the status, which is 000 if there was no reply. */
    public String curl(String... arguments) {
        Stream<String> curl = Stream.of("curl", "--silent", "--noproxy", "*", "--write-out", " %{http_code}");
        return Finished.run(inside(Stream.concat(curl, Stream.of(arguments)).toArray(String[]::new)))
                .output();
    }

    @Override
    public void close() {
        holder.destroy();
    }

    private String[] inside(String... command) {
        Stream<String> enter = Stream.of(
                "nsenter", "--target", Long.toString(holder.pid()), "--user", "--net", "--preserve-credentials");
        return Stream.concat(enter, Stream.of(command)).toArray(String[]::new);
    }
}
