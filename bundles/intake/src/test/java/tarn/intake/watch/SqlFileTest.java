package tarn.intake.watch;

import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tarn.api.data.ColumnType;

class SqlFileTest extends WatchDirectoryCase {
    SqlFileTest(@TempDir Path root) {
        super(root);
    }

    /** The dumps were made by pg_dump 15: plain, with --inserts, and with --column-inserts --rows-per-insert=2 -C. */
    @ParameterizedTest
    @ValueSource(strings = {"pg_dump-copy.sql", "pg_dump-inserts.sql", "pg_dump-columns.sql"})
    void aDumpOfPostgresLoads(String dump) throws IOException {
        dropResource(dump);
        awaitRows(
                "[{id=1, n=1, time=2026-03-01T10:00:00Z, oil_temp=21.5, ok=true, note=O'Brien;\t\\ é\ntwo, mode=on, tags={1,2}},"
                        + " {id=2, n=2, time=2026-03-01T11:00:00Z, oil_temp=-1.0E-7, ok=false, note=007},"
                        + " {id=3, n=3, time=2026-03-01T12:00:00Z, note=}]");
    }

    /** The dump was made by sqlite3 3.40. */
    @Test
    void aDumpOfSqliteLoads() throws IOException {
        dropResource("sqlite3-dump.sql");
        awaitRows("[{id=1, time=2026-03-01T10:00:00Z, oil_temp=21.1, ok=true, note=O'Brien;\r\ntwo},"
                + " {id=2, time=2026-03-01T11:00:00Z, oil_temp=-1.0E-7, ok=false, note=\\x0aff},"
                + " {id=3, time=2026-03-01T12:00:00Z, note=}]");
    }

    @Test
    void aDumpInTheStyleOfMySqlLoadsWithItsEscapes() throws IOException {
        drop("plant.t.sql", """
                /*!40101 SET NAMES utf8mb4 */;
                CREATE TABLE `t` (`id` int(11) NOT NULL AUTO_INCREMENT, `key` varchar(20) DEFAULT NULL,
                  PRIMARY KEY (`id`), KEY `by_key` (`key`)) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4;
                LOCK TABLES `t` WRITE;
                INSERT INTO `t` VALUES (1,'O\\'Brien\\n\\"a\\"'),(2,'C:\\\\new\\Z');
                UNLOCK TABLES;
                """);
        awaitRows("[{id=1, key=O'Brien\n\"a\"}, {id=2, key=C:\\new\032}]");
    }

    @Test
    void escapedStringsAreResolved() throws IOException {
        drop(
                "plant.t.sql",
                "INSERT INTO t (s) VALUES (unistr('a\\u000ab\\\\')), (E'c\\td\\''), ('e' || char(10) || 'f');");
        awaitRows("[{s=a\nb\\}, {s=c\td'}, {s=e\nf}]");
    }

    @Test
    void valuesMayBeExpressionsAsInAQuery() throws IOException {
        drop("plant.t.sql", """
                CREATE TABLE t (n int, s text, m site.mode DEFAULT 'on'::site.mode NOT NULL, a int[] DEFAULT '{}'::integer[],
                  k int DEFAULT (1 << 2), timestamp timestamp);
                INSERT INTO t (n, s, k, timestamp) VALUES (-(1 + 2), upper('a') || char(66, 67), '5'::int, to_timestamp(60)),
                  (2.6::int, $$it's$$, NULL::integer, TIMESTAMP '2026-03-01 10:00Z');
                """);
        awaitRows("[{n=-3, s=ABC, m=on, a={}, k=5, timestamp=1970-01-01T00:01:00Z},"
                + " {n=3, s=it's, m=on, a={}, timestamp=2026-03-01T10:00:00Z}]");
    }

    @Test
    void aBadRowIsKeptAsAnInsertThatLoadsOnceMended() throws IOException {
        drop("plant.t.sql", "COPY t (timestamp, v) FROM stdin;\n2026-03-01 10:00Z\t1\nnever\t2\n\\.\n");
        Path kept = awaitError(".sql");
        drop(kept.getFileName().toString(), Files.readString(kept).replace("never", "2026-03-01 11:00Z"));
        awaitRows("[{timestamp=2026-03-01T10:00:00Z, v=1}, {timestamp=2026-03-01T11:00:00Z, v=2}]");
    }

    @Test
    void aFileThatIsCutWaitsForItsRest() throws IOException {
        drop("plant.t.sql", "INSERT INTO t (v) VALUES (1), (2");
        awaitError(".err_cut.sql");
        drop("plant.t.sql", "3);");
        awaitRows("[{v=1}, {v=23}]");
    }

    @Test
    void aSqlFilesDefaultsFillTheColumnsThatARowLeavesOut() throws IOException {
        drop("plant.t.sql", """
                CREATE TABLE t (v int, unit text NOT NULL DEFAULT 'bar', n int DEFAULT -5, k int DEFAULT (2),
                  insert_timestamp timestamp DEFAULT NOW(), at timestamp DEFAULT NOW());
                INSERT INTO t (v, at) VALUES (1, NULL);
                INSERT INTO t (v, unit, n, k, at) VALUES (2, DEFAULT, NULL, 3, NULL);
                """);
        awaitRows("[{v=1, unit=bar, n=-5, k=2}, {v=2, unit=bar, k=3}]");
        drop("plant.t.sql", "CREATE TABLE t (v int, at timestamp DEFAULT NOW()); INSERT INTO t (v) VALUES (3);");
        await().until(() -> fixture.loader.rows("t").size() == 3);
        assertTrue(fixture.loader.rows("t").get(2).containsKey("at"));
    }

    @Test
    void sqlFilesAreReadAsRows() throws IOException {
        drop("plant.t.sql", """
                -- a dump; with a comment
                BEGIN;
                CREATE TABLE IF NOT EXISTS `T` (row_id SERIAL PRIMARY KEY, at timestamp without time zone NOT NULL,
                  v decimal(5,2), note varchar(20), ok boolean, spare int);
                CREATE INDEX t_at ON t (at);
                INSERT INTO plant.t (at, v, note, ok) VALUES ('2026-03-01T10:00:00Z', -1, 'O''Brien; \\', 1);
                insert into t (v) values (2.5e0), /* none */ (NULL);
                insert into t (row_id, `order`) values (DEFAULT, 7);
                COMMIT;""");
        awaitRows("[{at=2026-03-01T10:00:00Z, v=-1.0, note=O'Brien; \\, ok=true}, {v=2.5}, {}, {order=7}]");
        assertEquals(ColumnType.INT, fixture.columnType("spare"));
    }

    @Test
    void aLongInsertLoadsAllItsRows() throws IOException {
        String rows = IntStream.range(0, 6_000)
                .mapToObj(n -> "(" + n + ", 'r" + n + "')")
                .collect(Collectors.joining(",\n"));
        drop("plant.t.sql", "INSERT INTO t (n, s) VALUES " + rows + ";");
        await().atMost(1, TimeUnit.MINUTES).until(() -> fixture.loader.rows("t").size() == 6_000);
        assertEquals(Map.of("n", 5_999L, "s", "r5999"), fixture.loader.rows("t").get(5_999));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "DROP TABLE t",
                "DELETE FROM t",
                "ALTER TABLE t DROP COLUMN v",
                "SET TIME ZONE 'Asia/Tokyo'",
                "\\i other.sql",
                "INSERT INTO t (v) VALUES (v + 1)",
                "INSERT INTO t (v) VALUES ((select 1))",
                "INSERT INTO t (v) VALUES (now() - interval '1 day')",
                "INSERT INTO other (v) VALUES (2)",
                "INSERT INTO t (v) VALUES (load_extension('x'))",
                "INSERT INTO t SELECT 1"
            })
    void otherSqlRefusesItsWholeFile(String statement) throws IOException {
        drop("plant.t.sql", "INSERT INTO t (v) VALUES (1);\n" + statement + ";");
        awaitError(".sql");
        assertTrue(fixture.errorFileContents(".reason").contains("line 2"));
        assertEquals("[]", fixture.rows("t"));
    }

    private void dropResource(String name) throws IOException {
        try (InputStream dump = Objects.requireNonNull(SqlFileTest.class.getResourceAsStream(name))) {
            Files.copy(dump, watched("plant.t.sql"));
        }
    }
}
