package tarn.publisher;

import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.sqlite.SQLiteDataSource;
import tarn.api.decode.InputOptions;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.load.BatchForwarder;
import tarn.api.net.Address;
import tarn.publisher.FakeOperators.OperatorBehaviour;

/** What the spool keeps besides a batch's bytes: its format, options, idempotency key and order. */
class PublisherFormatsTest {
    private static final InputOptions CSV = new InputOptions("csv", Map.of("separator", ";"));

    private PublisherFixture fixture;
    private Address north;

    @BeforeEach
    void start(@TempDir Path root) {
        fixture = new PublisherFixture(root);
        north = fixture.operators.add("north", 1).get(0);
    }

    @AfterEach
    void stop() {
        fixture.close();
    }

    @Test
    void streamedBodiesAreGatheredOnlyWhereTheyCanBeJoinedAndKeepTheirOptions() {
        fixture.run("exit publisher");
        fixture.run("set buffer threshold where write_immediate = false and time = 1 hour");
        for (String body : List.of("a", "b")) {
            fixture.stream(body + "1", CSV);
            fixture.stream(body + "2", InputOptions.JSON);
            fixture.stream(body + "3", InputOptions.JSON.with(InputOptions.TIMEZONE, "Europe/Berlin"));
            fixture.stream(body + "4", InputOptions.BLOCKS);
        }
        fixture.restart();
        fixture.run("run publisher");
        fixture.awaitSpooled(0);
        assertEquals(
                List.of(
                        "a1 csv,separator=%3B",
                        "a2\nb2 json", "a3\nb3 json,timezone=Europe%2FBerlin", "a4\nb4 blocks", "b1 csv,separator=%3B"),
                fixture.operators.loads().stream()
                        .map(load -> load.body() + " " + load.headers().get(BatchForwarder.INPUT))
                        .sorted()
                        .toList());
    }

    @Test
    void anOperatorThatReadsOnlyJsonGetsNothingElseUntilItIsUpgraded() {
        fixture.operators.behaviours.put(north, OperatorBehaviour.JSON_ONLY);
        fixture.put("json");
        fixture.awaitSpooled(0);
        fixture.stream("csv", CSV);
        await().atMost(Duration.ofMinutes(1))
                .until(() -> fixture.report().at("/waiting/0/Reason").asText().contains("upgraded"));
        assertEquals(List.of("json"), fixture.operators.bodiesAt("north"));

        fixture.operators.behaviours.clear();
        fixture.awaitSpooled(0);
        assertEquals(List.of("json", "csv"), fixture.operators.bodiesAt("north"));
        assertEquals(List.of(), fixture.rejectedBodies);
    }

    @Test
    void anIdempotencyKeyIsKnownInTheSpoolAndAfterDelivery() {
        fixture.run("exit publisher");
        assertFalse(fixture.putWithKey("one", "k").duplicate());
        for (int round = 0; round < 2; round++) {
            fixture.restart();
            assertTrue(fixture.putWithKey("one", "k").duplicate());
            assertEquals(
                    ErrorCode.KEY_REUSED,
                    assertThrows(TarnException.class, () -> fixture.putWithKey("two", "k"))
                            .code());
            fixture.run("run publisher");
            fixture.awaitSpooled(0);
        }
        assertFalse(fixture.putWithKey("one", "other").duplicate());
        fixture.awaitSpooled(0);
        assertEquals(List.of("one", "one"), fixture.operators.bodiesAt("north"));
    }

    @Test
    void rowsWithoutATimeLoadInTheOrderThatTheyArrived() {
        fixture.operators.behaviours.put(north, OperatorBehaviour.UNEVEN);
        fixture.operators.add("south", 1);
        fixture.run("exit publisher");
        List<String> sent = IntStream.range(10, 40).mapToObj(Integer::toString).toList();
        sent.forEach(row -> fixture.putUntimed(row, Integer.parseInt(row) % 3 != 0));
        fixture.run("run publisher");
        fixture.awaitSpooled(0);
        assertEquals(
                sent,
                fixture.operators.loads().stream()
                        .flatMap(load -> load.body().lines())
                        .toList());
    }

    @Test
    void aSpoolOfTheFirstFormatDrainsAsJson() throws IOException, SQLException {
        fixture.close();
        for (String suffix : List.of("", "-wal", "-shm")) {
            Files.deleteIfExists(fixture.spool().resolve("spool.db" + suffix));
        }
        SQLiteDataSource source = new SQLiteDataSource();
        source.setUrl("jdbc:sqlite:" + fixture.spool().resolve("spool.db"));
        try (Connection connection = source.getConnection();
                Statement statement = connection.createStatement()) {
            statement.executeUpdate("""
                    create table batch (id integer primary key autoincrement, dbms, tbl, target, key, repeatable,
                        streaming, source, instructions, zone, file, rows, bytes);
                    create index batch_key on batch (key) where repeatable;
                    create table piece (batch, body);
                    create table sent (dbms, tbl, key, target, unique (key, dbms, tbl));
                    insert into batch values (1, 'plant', 't', '', 'ab', 1, 0, '0', '0', 'UTC', '', 1, 2);
                    insert into piece values (1, cast('{}' as blob));
                    pragma user_version = 1""");
        }
        fixture.operators.behaviours.put(north, OperatorBehaviour.JSON_ONLY);
        fixture.restart();
        await().atMost(Duration.ofMinutes(1))
                .until(() -> fixture.operators.bodiesAt("north").equals(List.of("{}")));
    }
}
