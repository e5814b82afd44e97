package tarn.store.rows;

import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tarn.columns.testing.TestBlocks.column;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tarn.api.command.Cancellation;
import tarn.api.data.Block;
import tarn.api.data.ColumnType;
import tarn.api.data.Rows;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.query.Aggregate;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.Interval;
import tarn.api.store.Database;
import tarn.api.store.Partitioning;
import tarn.api.store.Write;
import tarn.columns.testing.NaiveModel;
import tarn.columns.time.Timestamps;
import tarn.columns.vector.VectorOps;
import tarn.kit.schema.IdentifierRules;
import tarn.kit.testing.FakeSettings;
import tarn.kit.testing.FakeSwitchboard;
import tarn.store.rows.testing.PostgresServer;

class PostgresRowStoreTest extends PostgresChangeContract {
    @RegisterExtension
    static final PostgresServer SERVER = new PostgresServer();

    private static final AtomicInteger DATABASES = new AtomicInteger();
    private static final Fragment ALL_ROWS = new Fragment("t", null, new Fragment.Group(List.of(), List.of(COUNT)));

    private final String name = "plant" + DATABASES.incrementAndGet();

    @Override
    protected Database database() {
        return withPassword(PostgresServer.PASSWORD);
    }

    @Override
    Connection connect() throws SQLException {
        return SERVER.connect(name);
    }

    @Test
    void otherToolsReadTypedColumns() throws SQLException {
        write(oneOfEach());

        assertEquals(
                "2026-03-01 10:00:00.5|timestamp without time zone|bigint|2.5|t|café",
                ask("SELECT timestamp, pg_typeof(timestamp), pg_typeof(n), v, ok, dev FROM t"));
    }

    @Test
    void theLastValueIsFoundWithoutReadingTheTable() throws SQLException {
        write(days(2, null));
        Aggregate last = new Aggregate(Aggregate.Kind.LAST, Expr.column(TIME), Expr.column(TIME));

        String plan = ask("EXPLAIN (FORMAT JSON) "
                + statement(new Fragment("t", null, new Fragment.Group(List.of(), List.of(last)))));

        assertFalse(plan.contains("Seq Scan"), plan);
    }

    @Test
    void bucketsAreGroupedByTheServerAndRightInEveryKindOfZone() {
        Random random = new Random(3);
        for (String zoneName : List.of(
                "UTC", "+05:30", "America/St_Johns", "Australia/Lord_Howe", "Europe/Amsterdam", "Africa/Monrovia")) {
            ZoneId zone = ZoneId.of(zoneName);
            Object[] times = IntStream.range(0, 300)
                    .mapToObj(i -> {
                        Instant near = Instant.ofEpochSecond(random.nextLong(-3_000_000_000L, 5_000_000_000L));
                        var change = zone.getRules().nextTransition(near);
                        return Timestamps.micros(change == null ? near : change.getInstant())
                                + random.nextInt(-90, 90) * Timestamps.MINUTE;
                    })
                    .toArray();
            Block block = column(ColumnType.TIMESTAMP, times);
            String table = IdentifierRules.normalise(zoneName);
            write(of(table, block));
            for (ChronoUnit unit : List.of(
                    ChronoUnit.MINUTES, ChronoUnit.HOURS, ChronoUnit.DAYS, ChronoUnit.WEEKS, ChronoUnit.MONTHS)) {
                Expr bucket = new Expr.Bucket(
                        new Expr.Ref("x", ColumnType.TIMESTAMP),
                        unit,
                        random.nextBoolean() ? 1 : 7,
                        zone,
                        new Interval(0, random.nextInt(2) * 155 * Timestamps.MINUTE));
                Fragment fragment = new Fragment(table, null, new Fragment.Group(List.of(bucket), List.of(COUNT)));
                NaiveModel.check(fragment, List.of(block), scan(fragment));
                assertTrue(statement(fragment).endsWith("GROUP BY 1"), statement(fragment));
            }
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void deletingGivesSpaceBack(boolean partitioned) throws SQLException {
        String size =
                "SELECT sum(pg_total_relation_size(oid)) FROM pg_class WHERE relkind = 'r' AND relname ~ '^t($|[$])'";
        write(days(5, partitioned ? new Partitioning(TIME.name(), ChronoUnit.DAYS, 1) : null));
        long before = Long.parseLong(ask(size));

        assertEquals(4 * 8_640, store().delete(database(), "t", beforeDay(4), List.of()));
        assertTrue(Long.parseLong(ask(size)) < before / 3);
        assertEquals(
                "8640|" + (partitioned ? 1 : 0), ask("SELECT count(*), (SELECT count(*) FROM pg_inherits) FROM t"));
        store().dropTable(database(), "t");
        assertEquals("null", ask(size));
    }

    @Test
    void callersAreToldToRetryWhileTheServerIsDownAndThenServed() {
        write(numbers("t", 0, 3));
        SERVER.crash();
        try {
            for (Runnable call : List.<Runnable>of(() -> write(numbers("t", 3, 4)), () -> scan(ALL_ROWS))) {
                TarnException failure = assertThrows(TarnException.class, call::run);
                assertEquals(503, failure.code().httpStatus(), failure.getMessage());
            }
        } finally {
            SERVER.start();
        }
        write(numbers("t", 4, 5));
        assertEquals(List.of(0L, 1L, 2L, 4L), values("t", NUMBER));
    }

    @Test
    void cancellingStopsTheServersWork() throws SQLException {
        write(numbers("t", 0, 3));
        execute(SERVER.connect(name), "DROP TABLE t; CREATE VIEW t AS SELECT 1::bigint AS n FROM pg_sleep(600)");
        String sleepers = "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'";
        Cancellation cancellation = new Cancellation();
        CompletableFuture<TarnException> scan = CompletableFuture.supplyAsync(() -> assertThrows(
                TarnException.class, () -> store().scan(database(), ALL_ROWS, cancellation, block -> true)));
        await().atMost(Duration.ofMinutes(1)).until(() -> ask(sleepers).equals("1"));

        cancellation.cancel(new TarnException(ErrorCode.CANCELLED, "Out of time."));

        assertEquals(ErrorCode.CANCELLED, scan.join().code());
        await().atMost(Duration.ofMinutes(1)).until(() -> ask(sleepers).equals("0"));
    }

    @Test
    void aSecondNodeIsRefusedUntilTheFirstDisconnects() {
        write(numbers("t", 0, 3));
        RowStore other = new RowStore(new FakeSwitchboard(), new FakeSettings());

        TarnException refusal = assertThrows(TarnException.class, () -> other.open(database()));
        assertTrue(refusal.getMessage().contains("another node is using it"), refusal.getMessage());

        store().close(database());
        await().atMost(Duration.ofMinutes(1))
                .ignoreException(TarnException.class)
                .until(() -> other.tables(database()).contains("t"));
        other.close(database());
    }

    @Test
    void aWrongPasswordIsRefusedAndNotEchoed() {
        TarnException refusal = assertThrows(TarnException.class, () -> store().open(withPassword("not-this-one")));

        assertEquals(ErrorCode.BAD_OPTION, refusal.code());
        assertFalse(refusal.getMessage().contains("not-this-one"));
    }

    @Test
    void aNewerFormatIsRefusedByName() throws SQLException {
        write(numbers("t", 0, 3));
        replaceStore();
        execute(SERVER.connect(name), "UPDATE tarn$format SET version = 99");

        assertEquals(
                ErrorCode.NEWER_FORMAT,
                assertThrows(TarnException.class, () -> store().open(database()))
                        .code());
    }

    @Test
    void anotherProgramsTableIsNeitherLoadedNorDropped() throws SQLException {
        write(numbers("t", 0, 3));
        execute(SERVER.connect(name), "CREATE TABLE theirs AS SELECT 5 AS n");

        assertTrue(assertThrows(TarnException.class, () -> write(numbers("theirs", 0, 1)))
                .getMessage()
                .contains("already exists"));
        store().drop(database());
        assertEquals("5|null", ask("SELECT n, to_regclass('t') FROM theirs"));
    }

    @Test
    void droppingRemovesTheDatabaseFromTheServer() throws SQLException {
        write(days(2, new Partitioning(TIME.name(), ChronoUnit.DAYS, 1)));
        store().drop(database());

        assertEquals(
                "0",
                firstRow(
                        SERVER.connect("postgres"), "SELECT count(*) FROM pg_database WHERE datname = '" + name + "'"));
    }

    @Test
    void dependentObjectsSurviveWideningAColumn() throws SQLException {
        write(of("t", column(ColumnType.INT, 1L, 2L)));
        execute(SERVER.connect(name), """
                CREATE ROLE analyst; CREATE ROLE guest; CREATE SCHEMA bi; CREATE TABLE bi.seen (x float);
                CREATE VIEW bi.low WITH (security_barrier) AS SELECT x FROM t WHERE x < 10;
                CREATE VIEW upper AS SELECT low.x, t.x AS same FROM bi.low JOIN t USING (x);
                CREATE MATERIALIZED VIEW total AS SELECT sum(x) AS x FROM upper; CREATE UNIQUE INDEX once ON total (x);
                CREATE FUNCTION lows() RETURNS SETOF bi.low LANGUAGE sql AS 'SELECT * FROM bi.low';
                CREATE UNIQUE INDEX only_one ON t (x); CREATE INDEX part ON t ((x * 2)) WHERE x > 0;
                CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql
                    AS $$ BEGIN INSERT INTO bi.seen VALUES (NEW.x); RETURN NEW; END $$;
                CREATE TRIGGER noting AFTER INSERT OR UPDATE ON t FOR EACH ROW WHEN (NEW.x > 0) EXECUTE FUNCTION note();
                CREATE POLICY small ON t TO guest, analyst USING (x < 5); CREATE POLICY anyone ON t USING (x < 1);
                ALTER VIEW bi.low OWNER TO analyst; GRANT SELECT ON t TO analyst;
                GRANT SELECT ON bi.low TO guest WITH GRANT OPTION; GRANT SELECT (same) ON upper TO PUBLIC;
                COMMENT ON VIEW upper IS 'it''s mine'; COMMENT ON COLUMN upper.x IS 'level';
                COMMENT ON TRIGGER noting ON t IS 'audit'""");
        String objects = """
                SELECT (SELECT string_agg(concat(relname, relowner, relacl, reloptions), ' ' ORDER BY relname)
                        FROM pg_class WHERE oid >= 16384 AND relname !~ '^pg_toast'),
                    (SELECT string_agg(description, ' ' ORDER BY description) FROM pg_description WHERE objoid >= 16384),
                    (SELECT string_agg(concat(policyname, roles), ' ' ORDER BY policyname) FROM pg_policies),
                    has_column_privilege('guest', 'upper', 'same', 'select')""";
        String before = ask(objects);

        write(of("t", column(ColumnType.FLOAT, 2.5)));

        assertEquals(before, ask(objects));
        assertEquals(
                "5.5|5.5|3|2.5|1",
                ask(
                        "SELECT sum(x), (SELECT sum(x) FROM lows()), (SELECT x FROM total), (SELECT sum(x) FROM bi.seen),"
                                + " (SELECT count(*) FROM pg_attribute WHERE attrelid = 't'::regclass AND attnum > 0) FROM upper"));
    }

    @Test
    void objectsThatNeedTheOldTypeKeepItWhileOthersAreWidened() throws SQLException {
        write(onDay(0, ColumnType.INT, 5L));
        execute(SERVER.connect(name), """
                CREATE VIEW bits AS SELECT timestamp, x & 4 AS alarm FROM t; CREATE INDEX odd ON t ((x % 2));
                CREATE VIEW plain AS SELECT timestamp, x FROM t""");

        write(onDay(1, ColumnType.FLOAT, 2.5));
        write(onDay(2, ColumnType.FLOAT, 3.0));
        assertEquals("{4,NULL,0}", ask("SELECT array_agg(alarm ORDER BY timestamp) FROM bits"));
        assertEquals("{5,2.5,3}|odd", ask("SELECT array_agg(x ORDER BY timestamp), to_regclass('odd') FROM plain"));

        write(onDay(3, ColumnType.TEXT, "off"));
        assertEquals("{5,2.5,3,off}", ask("SELECT array_agg(x ORDER BY timestamp) FROM plain"));
        assertEquals("{4,NULL,0,NULL}", ask("SELECT array_agg(alarm ORDER BY timestamp) FROM bits"));
    }

    @Test
    void viewsOutliveDroppedPartitionsAndTables() throws SQLException {
        write(onDay(0, ColumnType.INT, 1L), onDay(1, ColumnType.INT, 2L));
        execute(SERVER.connect(name), """
                CREATE VIEW first_day AS SELECT x FROM "t$19700101000000$1days$timestamp";
                CREATE VIEW all_days AS SELECT x FROM t""");
        String shown = "SELECT (SELECT sum(x) FROM first_day), (SELECT sum(x) FROM all_days)";

        assertEquals(1, store().delete(database(), "t", beforeDay(1), List.of()));
        assertEquals("null|2", ask(shown));
        store().dropTable(database(), "t");
        assertEquals("null|null", ask(shown));
        assertEquals(Set.of(), store().tables(database()));

        write(onDay(0, ColumnType.FLOAT, 0.5));
        assertEquals("0.5|0.5", ask(shown));
    }

    @Test
    void aGeneratedColumnDoesNotStopTheWideningOfItsSource() throws SQLException {
        write(onDay(0, ColumnType.INT, 1L));
        execute(SERVER.connect(name), "ALTER TABLE t ADD COLUMN twice bigint GENERATED ALWAYS AS (x * 2) STORED");

        write(onDay(0, ColumnType.FLOAT, 0.5));

        assertEquals("1.5", ask("SELECT sum(x) FROM t"));
    }

    @Test
    void aCommitWhoseReplyIsLostIsReportedAsInDoubt() throws SQLException {
        write(numbers("t", 0, 3));
        execute(SERVER.connect(name), """
                CREATE FUNCTION hang_up() RETURNS trigger LANGUAGE plpgsql
                    AS $$ BEGIN PERFORM pg_terminate_backend(pg_backend_pid()), pg_sleep(5); RETURN NEW; END $$;
                CREATE CONSTRAINT TRIGGER at_commit AFTER INSERT ON t INITIALLY DEFERRED
                    FOR EACH ROW EXECUTE FUNCTION hang_up()""");

        TarnException failure = assertThrows(TarnException.class, () -> write(numbers("t", 3, 4)));

        assertEquals(503, failure.code().httpStatus());
        assertTrue(failure.getMessage().contains("may or may not be stored"), failure.getMessage());
    }

    private static Write onDay(int day, ColumnType type, Object value) {
        Block block = new Block(
                1,
                List.of(TIME.name(), "x"),
                List.of(VectorOps.constant(TIME.type(), day * Timestamps.DAY, 1), VectorOps.constant(type, value, 1)));
        return new Write(
                "t",
                block.schema(),
                Rows.of(List.of(block)),
                List.of(),
                new Partitioning(TIME.name(), ChronoUnit.DAYS, 1));
    }

    private String ask(String sql) throws SQLException {
        return firstRow(SERVER.connect(name), sql);
    }

    private Database withPassword(String password) {
        return new Database(
                name,
                Map.of(
                        "type",
                        "psql",
                        "layout",
                        "rows",
                        "ip",
                        "127.0.0.1",
                        "port",
                        Integer.toString(SERVER.port()),
                        "user",
                        PostgresServer.USER,
                        "password",
                        password));
    }
}
