package tarn.itests.sql;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tarn.itests.harness.NodeExtension;
import tarn.itests.harness.NodeRestClient;
import tarn.itests.harness.RestResponse;
import tarn.itests.harness.TarnNode;
import tarn.query.engine.differential.DifferentialRun;
import tarn.query.engine.differential.SampleTable;
import tarn.query.engine.differential.SampleView;
import tarn.store.rows.testing.PostgresServer;

/**
 * Random statements get plain SQLite's answers from every store, and from rows dealt to operators with mixed stores.
 */
class AgreementIT {
    @RegisterExtension
    static final NodeExtension NODES = new NodeExtension();

    private static final long SEED = Long.getLong("seed", 1);
    private static final int STATEMENTS = Integer.getInteger("statements", 250);
    private static final List<List<Map<String, @Nullable Object>>> BATCHES = RandomRows.batches(new Random(SEED), 12);

    /** What random statements do not reach: far times, huge numbers, constants, and text where a number is usual. */
    private static final List<DialectPair> EDGES = List.of(
            new DialectPair(
                    "select count(*) from t where timestamp < now() + 9000 years and timestamp > now() - 9000 years",
                    "select count(*) from t"),
            new DialectPair(
                    "select count(*) from t where period(year, 5000, '9999-12-31', timestamp)",
                    "select count(*) from t"),
            new DialectPair("select count(*) from t where timestamp + 1 day > timestamp", "select count(*) from t"),
            new DialectPair("select range(timestamp) > 86400 * 19 from t", "select 1"),
            new DialectPair(
                    "select date(timestamp) as d, count(*) from t group by d",
                    "select substr(timestamp, 1, 10), count(*) from t group by 1"),
            new DialectPair("select increments(year, 1, timestamp), count(*) from t", "select count(*) from t"),
            DialectPair.same(
                    "select count(*), max(null), sum(null), min('a'), count(null), sum(2) from t where n < 9223372036854775807 and v < 1e300"),
            DialectPair.same(
                    "select dev, count(*), count(w), avg(w), sum(n), min(grown), max(timestamp) from t group by dev order by dev"),
            DialectPair.same("select count(distinct dev), count(distinct note), sum(v) from t where dev <> 'a'"),
            DialectPair.same("select ok, count(*), sum(grown) from t where ok is not null group by ok order by ok"),
            DialectPair.same("select 'k' as k, null as z, count(*) from t group by k, z"),
            DialectPair.same("select count(*) from t where n = null or null or dev = 5 or n = '5' or n in ()"),
            DialectPair.same(
                    "select count(*) from t where quoted in ('007', '14') or quoted like '02%' or dev like dev"),
            new DialectPair(
                    "select count(state_text), count(v_text), count(level_text) from t",
                    "select 0, 0, count(level_text) from t"),
            DialectPair.same("select id, v || '', coalesce(dev, n || '') from t where 1 = 1 order by id limit 50"));

    private static final TarnNode MASTER = NODES.create("master");
    private static final TarnNode COLUMNS = operator("columns", "UTC");
    private static final TarnNode ROWS = operator("rows", "Asia/Kolkata");
    private static final TarnNode POSTGRES = operator("postgres", "America/Los_Angeles");

    private static TarnNode operator(String name, String zone) {
        return NODES.create("operator").name(name).cluster(name).master(MASTER).env("TZ", zone);
    }

    @BeforeAll
    static void start() {
        NodeExtension.startAll(MASTER, COLUMNS, ROWS, POSTGRES);
    }

    @Test
    void theColumnarStoreAgreesWithSqlite() throws SQLException {
        agree("on_columns", COLUMNS, Map.of(COLUMNS, "type=sqlite"));
    }

    /** A row of many more columns makes chunks so short that a few thousand rows are settled and rolled up. */
    @Test
    void rollupsAgreeWithSqlite() throws SQLException {
        List<List<Map<String, @Nullable Object>>> batches = RandomRows.batches(new Random(SEED), 48);
        Map<String, @Nullable Object> last = batches.get(batches.size() - 1).get(0);
        IntStream.range(0, 1_000).forEach(i -> last.put("spare" + i, "x"));
        batches.forEach(batch -> COLUMNS.put("t", batch, "dbms", "rolled_up").ok());
        try (Connection file = DriverManager.getConnection(
                        "jdbc:sqlite:" + COLUMNS.directory("dbms_dir").resolve("rolled_up.dbms"));
                Statement statement = file.createStatement()) {
            NodeRestClient.eventually().until(() -> {
                try (ResultSet rollups = statement.executeQuery("SELECT 1 FROM rollup")) {
                    return rollups.next();
                }
            });
        }
        compare(batches, COLUMNS, "rolled_up");
    }

    @Test
    void theRowStoreAgreesWithSqlite() throws SQLException {
        agree("on_rows", ROWS, Map.of(ROWS, "type=sqlite and layout=rows"));
    }

    /** Apart, since these are skipped where PostgreSQL is not installed. */
    @Nested
    class WithPostgres {
        @RegisterExtension
        static final PostgresServer SERVER = new PostgresServer();

        @Test
        void postgresAgreesWithSqlite() throws SQLException {
            agree("on_postgres", POSTGRES, Map.of(POSTGRES, SERVER.options()));
        }

        @Test
        void whenTheRowsAreDealtToOperatorsWithMixedStores() throws SQLException {
            agree(
                    "dealt",
                    COLUMNS,
                    Map.of(COLUMNS, "type=sqlite", ROWS, "type=sqlite and layout=rows", POSTGRES, SERVER.options()));
        }
    }

    private static void agree(String dbms, TarnNode asker, Map<TarnNode, String> stores) throws SQLException {
        List<TarnNode> holders =
                Stream.of(COLUMNS, ROWS, POSTGRES).filter(stores::containsKey).toList();
        stores.forEach((node, store) ->
                node.post("connect dbms " + dbms + " where " + store).ok());
        for (int i = 0; i < BATCHES.size(); i++) {
            // The last site gets only early batches, so it never sees a column appear or widen.
            TarnNode holder = holders.get(i % (i < BATCHES.size() / 3 ? holders.size() : Math.min(2, holders.size())));
            RestResponse loaded = holder.put(
                            "t", BATCHES.get(i), "dbms", dbms, "mode", i % 2 == 0 ? "file" : "streaming")
                    .ok();
            assertEquals(BATCHES.get(i).size(), loaded.json().get("rows").asInt(), loaded.text());
        }
        assertFoldsDifferentTypes(asker, holders.get(holders.size() - 1), dbms);
        compare(BATCHES, asker, dbms);
        compareNestedQueries(holders, asker, dbms);
    }

    private static void compareNestedQueries(List<TarnNode> holders, TarnNode asker, String dbms) throws SQLException {
        List<SampleTable> tables = SampleTable.all(new Random(SEED));
        for (SampleTable table : tables) {
            List<Map<String, @Nullable Object>> records = table.records();
            int batches = 2 * holders.size();
            for (int i = 0; i < batches; i++) {
                holders.get(i % holders.size())
                        .put(
                                table.name(),
                                records.subList(i * records.size() / batches, (i + 1) * records.size() / batches),
                                "dbms",
                                dbms,
                                "timezone",
                                "utc")
                        .ok();
            }
        }
        SampleView.ALL.forEach(view -> asker.post("run client () sql " + dbms + " \"" + view.definition() + "\"")
                .ok());
        DifferentialRun.assertAgreement(
                tables,
                SEED,
                STATEMENTS / 2,
                Map.of(
                        dbms,
                        select -> asker.sql(dbms, "format=json:list and stat=false and timezone=utc", select)
                                .ok()
                                .json()));
    }

    /** Two tables stand for two sites that typed a column differently while they were parted. */
    private static void assertFoldsDifferentTypes(TarnNode asker, TarnNode holder, String dbms) {
        holder.put("floats", List.of(Map.of("v", 9.5), Map.of("v", 100), Map.of("v", "N/A")), "dbms", dbms)
                .ok();
        asker.put("words", List.of(Map.of("v", "off"), Map.of("v", "on"), Map.of("v", 21.5)), "dbms", dbms)
                .ok();
        String select = "select count(v) as n, count(v_text) as odd, sum(v) as total, max(v) as top, last(v) as latest"
                + " from floats where v > 10 or v >= 'A'";
        assertEquals(
                "[{\"n\":5,\"odd\":0,\"total\":121.5,\"top\":\"100\",\"latest\":\"21.5\"}]",
                asker.sql(dbms, "format=json:list and stat=false and include=(words)", select)
                        .ok()
                        .json()
                        .toString());
    }

    private static void compare(List<List<Map<String, @Nullable Object>>> batches, TarnNode asker, String dbms)
            throws SQLException {
        try (SqliteOracle sqliteOracle = new SqliteOracle(batches)) {
            NodeRestClient.eventually()
                    .until(() -> difference(
                                    sqliteOracle,
                                    asker,
                                    dbms,
                                    DialectPair.same("select count(*), count(note), sum(grown) from t"))
                            .isEmpty());
            RandomStatements random = new RandomStatements(new Random(SEED));
            List<String> differences = new ArrayList<>();
            for (int i = 0; i < STATEMENTS && differences.size() < 5; i++) {
                DialectPair statement = i < EDGES.size() ? EDGES.get(i) : random.next();
                difference(sqliteOracle, asker, dbms, statement)
                        .ifPresent(how -> differences.add(statement.tarn() + "\n  " + how));
            }
            assertEquals("", String.join("\n", differences), "with -Dseed=" + SEED);
        }
    }

    private static Optional<String> difference(
            SqliteOracle sqliteOracle, TarnNode asker, String dbms, DialectPair statement) throws SQLException {
        RestResponse reply = asker.sql(dbms, "format=json:list and stat=false and timezone=utc", statement.tarn());
        return reply.status() == 200
                ? sqliteOracle.difference(statement.sqlite(), reply.json())
                : Optional.of(reply.text());
    }
}
