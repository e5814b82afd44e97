package tarn.itests.sql;

import static org.junit.jupiter.api.Assertions.assertEquals;

import com.fasterxml.jackson.databind.JsonNode;
import java.sql.SQLException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.StringJoiner;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tarn.itests.harness.RestResponse;
import tarn.itests.harness.TarnNode;

/**
 * Does random things to a plant's tables, in Tarn and in SQLite. The table t has readings, a view and retention, and
 * k has a primary key. In SQLite, {@code held} has a bit for each node that has a reading, and expired readings move
 * to the table {@code expired}.
 */
final class ModelledPlant implements AutoCloseable {
    private static final int DAYS = 24;
    private static final int DEVICES = 3;
    private static final DateTimeFormatter SQL_TIME =
            DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss").withZone(ZoneOffset.UTC);

    private final SqliteOracle sqlite = new SqliteOracle();
    private final Random random;
    private final Instant start = Instant.now().truncatedTo(ChronoUnit.HOURS);
    private final List<String> history = new ArrayList<>();
    private int retentionDays = DAYS;
    private int nextId;
    private String keyedColumn = "v";

    /** @param copies the bits of the nodes that get what is loaded here */
    record Loader(TarnNode node, int copies) {}

    /** A statement in each dialect. SQLite's ends in its WHERE clause. */
    record Change(String tarn, String sqlite) {
        Change(String both) {
            this(both, both);
        }
    }

    ModelledPlant(Random random) throws SQLException {
        this.random = random;
        sqlite.execute("create table t (id integer, timestamp text, dev text, v integer, held integer)");
        sqlite.execute("create table expired as select * from t");
        sqlite.execute("create table k (site text, slot integer, v integer, primary key (site, slot))");
    }

    /** Gives each cluster readings on every day, so that all of them freeze the same buckets. */
    void create(TarnNode coordinator, List<Loader> clusters) throws SQLException {
        coordinator
                .change("create table k (site text, slot int, v int, primary key (site, slot))")
                .ok();
        for (Loader cluster : clusters) {
            load(
                    cluster,
                    IntStream.range(0, 1_200)
                            .mapToObj(row -> time(1 + row % DAYS))
                            .toList());
            loadKeys(cluster);
        }
        TarnNode.eventually()
                .until(() -> coordinator.query("select count(*) from t").text().contains("" + nextId));
        coordinator
                .change("create materialized view hourly as select time_bucket('1 hour', timestamp) as hour, dev,"
                        + " count(*) as n, avg(v) as mean, max(v) as top from t group by 1, 2")
                .ok();
    }

    void load(Loader loader) throws SQLException {
        int rows = random.nextInt(12) == 0 ? 1_500 : 1 + random.nextInt(4);
        load(loader, Stream.generate(() -> time(liveDay())).limit(rows).toList());
    }

    private void load(Loader loader, List<String> times) throws SQLException {
        List<Map<String, Object>> rows = new ArrayList<>();
        StringJoiner values = new StringJoiner(", ");
        for (String time : times) {
            String device = device();
            int value = random.nextInt(100);
            rows.add(Map.of("id", nextId, "timestamp", time.replace(' ', 'T') + "Z", "dev", device, "v", value));
            values.add("(%d, '%s', '%s', %d, %d)".formatted(nextId++, time, device, value, loader.copies()));
        }
        history.add("%d rows to %s".formatted(rows.size(), loader.node().name()));
        loader.node().put("t", rows, "mode", mode()).ok();
        sqlite.execute("insert into t values " + values);
    }

    /** The site is part of the key, since a key holds only within a cluster. */
    void loadKeys(Loader loader) throws SQLException {
        List<Map<String, Object>> rows = new ArrayList<>();
        for (int row = random.nextInt(6); row >= 0; row--) {
            String site = loader.node().cluster();
            int slot = random.nextInt(12);
            int value = random.nextInt(1_000_000);
            rows.add(Map.of("site", site, "slot", slot, keyedColumn, value));
            sqlite.execute("insert or replace into k values ('%s', %d, %d)".formatted(site, slot, value));
        }
        history.add(rows + " to " + loader.node().name());
        loader.node().put("k", rows, "mode", mode()).ok();
    }

    /** It reads only values that no update changes. */
    Change deletion() {
        return new Change("delete from t where id %% 7 = %d and dev = '%s' and %s"
                .formatted(random.nextInt(7), device(), hours(liveDay(), 24)));
    }

    /** It gives another result if it is applied twice. */
    Change update() {
        return new Change("update t set v = v + %d where v %% 3 = %d and %s"
                .formatted(1 + random.nextInt(5), random.nextInt(3), hours(liveDay(), 72)));
    }

    Change anyChange() {
        String where = " where dev = '%s' and %s".formatted(device(), hours(liveDay(), 1));
        int slot = random.nextInt(12);
        return switch (random.nextInt(7)) {
            case 0, 1 -> deletion();
            case 2, 3 -> update();
            case 4 ->
                new Change(
                        "update t set timestamp = timestamp + interval '1 hour'" + where,
                        "update t set timestamp = datetime(timestamp, '+1 hour')" + where);
            case 5 -> new Change("delete from k where slot = " + slot);
            default -> new Change("update k set %1$s = %1$s + 1 where slot >= %2$d".formatted(keyedColumn, slot));
        };
    }

    /** Applies a change that Tarn has answered, and compares the counts of rows. */
    void record(Change change, RestResponse reply) throws SQLException {
        history.add(change.tarn());
        long rows = reply.ok().json().findValues("rows").stream()
                .mapToLong(JsonNode::asLong)
                .sum();
        assertEquals(sqlite.execute(change.sqlite()), rows, this::describe);
    }

    /** The same for a parted member, whose count also has the rows that the other has deleted. */
    void recordApart(Change change, Loader member, RestResponse reply) throws SQLException {
        history.add(change.tarn() + " at " + member.node().name());
        assertEquals(200, reply.status(), () -> reply.text() + "\n" + describe());
        sqlite.execute(change.sqlite() + " and held & " + member.copies() + " != 0");
    }

    void renameKeyedColumn(TarnNode coordinator) throws SQLException {
        String name = keyedColumn.equals("v") ? "w" : "v";
        String rename = "alter table k rename column %s to %s".formatted(keyedColumn, name);
        history.add(rename);
        coordinator.change(rename).ok();
        sqlite.execute(rename);
        keyedColumn = name;
    }

    /** Keeps a day less, and waits until the node's queries show it. A reading that comes too late changes nothing. */
    void shortenRetention(TarnNode coordinator) throws SQLException {
        if (retentionDays > 3) {
            retentionDays--;
            history.add("retention of %d days".formatted(retentionDays));
            coordinator
                    .change("alter table t set (retention = '%d days')".formatted(retentionDays))
                    .ok();
            String old = "from t where timestamp < '%s'"
                    .formatted(SQL_TIME.format(start.minus(retentionDays, ChronoUnit.DAYS)));
            sqlite.execute("insert into expired select * " + old);
            sqlite.execute("delete " + old);
            Callable<Boolean> gone =
                    () -> coordinator.value("select count(*) " + old).asLong() == 0;
            TarnNode.eventually().until(gone);
            String late =
                    firstHour(retentionDays + 1).plus(90, ChronoUnit.MINUTES).toString();
            coordinator
                    .put("t", Map.of("id", nextId++, "timestamp", late, "dev", device(), "v", 1))
                    .ok();
            TarnNode.eventually().until(gone);
        }
    }

    /** Notes that the nodes with these bits now have each other's readings. */
    void share(int copies) throws SQLException {
        sqlite.execute("update t set held = %1$d where held & %1$d != 0".formatted(copies));
    }

    void note(String event) {
        history.add(event);
    }

    /** Checks the network's answers. */
    void checkAnswers(TarnNode coordinator) throws SQLException {
        String totals = "select dev, count(*), sum(v), sum(id), max(v) from t group by dev order by dev";
        String keyed = "select site, slot, " + keyedColumn + " from k order by site, slot";
        check(totals, coordinator.query(totals));
        check(keyed, coordinator.query(keyed));
        check(
                "select unixepoch(timestamp) / 3600 * 3600 as hour, dev, count(*), avg(v), max(v)"
                        + " from (select * from t union all select * from expired) group by 1, 2 order by 1, 2",
                coordinator.query(
                        "select cast(extract(epoch from hour) as int) as h, dev, n, mean, top from hourly order by 1, 2"));
    }

    /** Checks every row that a node has itself. */
    void checkRows(Loader holder) throws SQLException {
        TarnNode node = holder.node();
        check(
                "select id, unixepoch(timestamp), dev, v from t where held & %d != 0 order by id"
                        .formatted(holder.copies()),
                node.query(
                        "select id, cast(extract(epoch from timestamp) as int) as s, dev, v from t order by id",
                        "destination",
                        ""));
        String keyed = "select slot, %s from k where site = '%s' order by slot".formatted(keyedColumn, node.cluster());
        check(keyed, node.query(keyed, "destination", ""));
    }

    private void check(String select, RestResponse reply) throws SQLException {
        assertEquals(200, reply.status(), () -> reply.text() + "\n" + describe());
        assertEquals(Optional.empty(), sqlite.difference(select, reply.json()), () -> select + "\n" + describe());
    }

    private String describe() {
        return "The last steps:\n"
                + String.join("\n", history.subList(Math.max(0, history.size() - 15), history.size()));
    }

    private int liveDay() {
        return 1 + random.nextInt(retentionDays);
    }

    /** A day's readings lie half a day from any cut-off, so that the clock decides nothing. */
    private Instant firstHour(int day) {
        return start.minus(day, ChronoUnit.DAYS).plus(11, ChronoUnit.HOURS);
    }

    private String time(int day) {
        return SQL_TIME.format(firstHour(day).plusSeconds(random.nextInt(3 * 3_600)));
    }

    private String hours(int day, int count) {
        return "timestamp >= '%s' and timestamp < '%s'"
                .formatted(
                        SQL_TIME.format(firstHour(day)),
                        SQL_TIME.format(firstHour(day).plus(count, ChronoUnit.HOURS)));
    }

    private String device() {
        return "pump" + random.nextInt(DEVICES);
    }

    private String mode() {
        return random.nextBoolean() ? "file" : "streaming";
    }

    @Override
    public void close() throws SQLException {
        sqlite.close();
    }
}
