package tarn.publisher;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertEquals;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import tarn.api.command.Reply;
import tarn.api.ledger.Topology;
import tarn.api.load.Body;
import tarn.api.load.Delivery;
import tarn.api.load.Intake;
import tarn.api.load.Loader;
import tarn.api.load.Outcome;
import tarn.api.node.Launch;
import tarn.api.node.Settings;
import tarn.api.node.WorkDirectory;
import tarn.kit.Digests;
import tarn.kit.Json;
import tarn.kit.testing.FakeHome;
import tarn.kit.testing.FakeSettings;
import tarn.kit.testing.FakeSwitchboard;
import tarn.kit.testing.Invocations;

/** A real publisher and spool, in front of {@link Sites}. */
final class Rig implements AutoCloseable {
    final Sites sites = new Sites();
    final List<String> errors = new CopyOnWriteArrayList<>();
    final List<String> setAside = new CopyOnWriteArrayList<>();
    final FakeHome home;
    Publisher publisher;

    private final FakeSettings settings = new FakeSettings();

    Rig(Path root) {
        home = new FakeHome(root);
        publisher = start();
    }

    Reply run(String line) {
        return Invocations.run(publisher, line);
    }

    /** A file whose rows have their own times, so that a repeat counts once. */
    Outcome put(String json) {
        return forward(json, false, true);
    }

    Outcome forward(String json, boolean streaming, boolean once) {
        Delivery delivery = new Delivery("plant", "t", streaming, "0", "0", ZoneId.of("Asia/Tokyo"), null);
        try {
            return publisher.forward(delivery, new Bytes(json), 1, streaming ? "0" : Digests.of(json), once);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    JsonNode report() {
        return Json.tree(((Reply.Json) run("get publisher where format = json")).value());
    }

    void awaitSpooled(long batches) {
        await().atMost(Duration.ofMinutes(1))
                .pollInterval(Duration.ofMillis(20))
                .untilAsserted(() ->
                        assertEquals(batches, report().at("/spool/batches").asLong()));
    }

    Path spool() {
        return home.directory(WorkDirectory.DISTRIBUTION).resolve("spool");
    }

    /** Starts again as a copy of this home. */
    void restartAsCopy() {
        settings.put(
                Settings.IDENTITY,
                "own",
                Map.of(Settings.COPY_ID, UUID.randomUUID().toString()));
        restart();
    }

    void restart() {
        publisher.close();
        publisher = start();
    }

    @Override
    public void close() {
        publisher.close();
    }

    private Publisher start() {
        Topology topology = (Topology) Proxy.newProxyInstance(
                Topology.class.getClassLoader(),
                new Class<?>[] {Topology.class},
                (proxy, method, arguments) ->
                        method.getName().equals("clusters") ? sites.clusters : Topology.LedgerState.CURRENT);
        Intake intake = answering(
                Intake.class,
                arguments -> setAside.add(
                        arguments[1] instanceof InputStream rows
                                ? new String(rows.readAllBytes(), UTF_8)
                                : (String) arguments[2]));
        Launch launch = new Launch(Map.of("tarn.role", "publisher", "tarn.publisher.linger.millis", "20")::get);
        try {
            return new Publisher(
                    launch,
                    new FakeSwitchboard(),
                    settings,
                    home,
                    topology,
                    sites,
                    intake,
                    FakeSwitchboard.absent(Loader.class),
                    errors::add);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private interface Answer {
        Object to(Object[] arguments) throws IOException;
    }

    /** The publisher calls only one kind of method of each. */
    private static <T> T answering(Class<T> service, Answer answer) {
        return service.cast(Proxy.newProxyInstance(
                service.getClassLoader(),
                new Class<?>[] {service},
                (proxy, method, arguments) -> answer.to(arguments)));
    }

    private record Bytes(String text) implements Body {
        @Override
        public long size() {
            return text.getBytes(UTF_8).length;
        }

        @Override
        public InputStream open() {
            return new ByteArrayInputStream(text.getBytes(UTF_8));
        }

        @Override
        public Body share() {
            return this;
        }

        @Override
        public void close() {}
    }
}
