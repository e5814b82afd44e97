package tarn.store.rows;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tarn.api.data.Block;
import tarn.api.data.ColumnType;
import tarn.api.data.TableProperties;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.store.Database;
import tarn.api.store.Write;
import tarn.columns.vector.VectorOps;

class SqliteFileRowStoreTest extends RowStoreContract {
    private final Path directory;

    SqliteFileRowStoreTest(@TempDir Path directory) {
        this.directory = directory;
    }

    @Override
    protected Database database() {
        return in("plant.dbms");
    }

    @Test
    void otherToolsReadTypedColumns() throws SQLException {
        write(oneOfEach());

        assertEquals(
                "2026-03-01 10:00:00.500000|2026-03-01|integer|2.5|1|café",
                firstRow(connect(), "SELECT timestamp, date(timestamp), typeof(n), v, ok, dev FROM t"));
    }

    @Test
    void deletingShrinksTheFile() throws IOException {
        write(days(5, null));
        replaceStore();
        long before = Files.size(directory.resolve("plant.dbms"));

        assertEquals(4 * 8_640, store().delete(database(), "t", beforeDay(4), List.of()));
        assertTrue(Files.size(directory.resolve("plant.dbms")) < before / 3);
    }

    @Test
    void anEditShrinksTheFile() throws IOException {
        write(rows(1, 40_000));
        replaceStore();
        long before = Files.size(directory.resolve("plant.dbms"));
        write(editing(deleting(1, 35_000)));
        assertTrue(Files.size(directory.resolve("plant.dbms")) < before / 3);
    }

    @Test
    void aKeyIsFoundByItsIndex() throws SQLException {
        write(rows(1, 2), keyed("label,n", 1));
        String plan =
                firstRow(connect(), "EXPLAIN QUERY PLAN SELECT row_id FROM t WHERE label IN ('a', 'b') AND n > 1");
        assertTrue(plan.contains("(label=? AND n>?)"), plan);
    }

    @Test
    void usersObjectsSurviveAlterationsUnlessTheirColumnGoes() throws SQLException {
        write(rows(1, 2));
        for (String sql : List.of(
                "CREATE VIEW report AS SELECT row_id, n AS amount FROM t",
                "CREATE VIEW broken AS SELECT * FROM gone",
                "CREATE INDEX by_n ON t (n)",
                "CREATE INDEX by_label ON t (\"label\")",
                "CREATE TRIGGER frozen BEFORE UPDATE ON t BEGIN SELECT raise(ABORT, 'frozen'); END",
                "CREATE TRIGGER labelled AFTER INSERT ON t BEGIN SELECT new.label; END")) {
            execute(connect(), sql);
        }

        store().alter(database(), "t", retyping(NUMBER, ColumnType.TEXT), List.of());
        store().alter(database(), "t", renaming("n", "label"), List.of());

        assertEquals("[[1, 1, 1], [1, 2, 2]]", contents());
        assertEquals("2|text", firstRow(connect(), "SELECT amount, typeof(amount) FROM report WHERE row_id = 2"));
        assertEquals(
                "by_n,frozen,t$by$row_id",
                firstRow(
                        connect(),
                        "SELECT group_concat(name ORDER BY name) FROM sqlite_schema WHERE tbl_name = 't' AND name <> 't'"));
    }

    @Test
    void aBackupOpensAsTheSameDatabase() {
        write(numbers("t", 0, 3));

        assertTrue(store().backup(database(), directory.resolve("copy.dbms")));
        assertEquals(Set.of("t"), store().tables(in("copy.dbms")));
        assertEquals(store().incarnation(database()), store().incarnation(in("copy.dbms")));
    }

    @ParameterizedTest
    @CsvSource({
        "user_version = 99, version 99",
        "application_id = 1414680131, layout = columns",
        "application_id = 0, another program"
    })
    void aFileThatItCannotReadIsRefusedByName(String pragma, String reason) throws SQLException {
        write(numbers("t", 0, 3));
        replaceStore();
        execute(connect(), "PRAGMA " + pragma);

        String message = assertThrows(TarnException.class, () -> store().open(database()))
                .getMessage();
        assertTrue(message.contains(reason), message);
    }

    @Test
    void viewsIndexesAndTriggersSurviveWidening() throws SQLException {
        write(oneOfEach());
        for (String statement : List.of(
                "CREATE VIEW whole (at, level, v, ok, dev) AS SELECT * FROM t",
                "CREATE VIEW upper AS SELECT level FROM whole",
                "CREATE VIEW broken AS SELECT * FROM dropped_table",
                "CREATE UNIQUE INDEX only_one ON t (n)",
                "CREATE INDEX part ON t (n / 2) WHERE n > 0",
                "CREATE TABLE seen (n)",
                "CREATE TRIGGER noting AFTER INSERT ON T BEGIN INSERT INTO seen VALUES (new.n); END")) {
            execute(connect(), statement);
        }
        String objects = "SELECT group_concat(name ORDER BY name) FROM sqlite_schema";
        String before = firstRow(connect(), objects);

        write(of("t", new Block(1, List.of("n"), List.of(VectorOps.constant(ColumnType.FLOAT, 0.5, 1)))));
        assertEquals("7.0,0.5", firstRow(connect(), "SELECT group_concat(level ORDER BY level DESC) FROM upper"));
        write(of("t", new Block(1, List.of("n"), List.of(VectorOps.constant(ColumnType.TEXT, "off", 1)))));

        assertEquals(before, firstRow(connect(), objects));
        assertEquals("0.5,off", firstRow(connect(), "SELECT group_concat(n) FROM seen"));
        assertEquals("ok", firstRow(connect(), "PRAGMA integrity_check"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"type = 'FLOAT'", "type = 'INU'", "name = 'm'", "table_name = 'u'"})
    void anAlteredColumnCatalogIsReportedAsDamage(String change) throws SQLException {
        write(numbers("t", 0, 3));
        replaceStore();
        execute(connect(), "UPDATE tarn$column SET " + change);

        assertEquals(
                ErrorCode.DAMAGED,
                assertThrows(TarnException.class, () -> store().open(database()))
                        .code());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"UPDATE tarn$property SET value = 'tt'", "DELETE FROM tarn$property", "DROP TABLE tarn$property"
            })
    void alteredPropertiesAreReportedAsDamage(String change) throws SQLException {
        write(numbers("t", 0, 3), Write.ofProperties("t", TableProperties.NONE.withTimeColumn("ts")));
        replaceStore();
        execute(connect(), change);

        assertEquals(
                ErrorCode.DAMAGED,
                assertThrows(TarnException.class, () -> store().open(database()))
                        .code());
    }

    private Database in(String file) {
        return new Database(
                "plant",
                Map.of(
                        "type",
                        "sqlite",
                        "layout",
                        "rows",
                        "file",
                        directory.resolve(file).toString()));
    }

    private Connection connect() throws SQLException {
        return DriverManager.getConnection("jdbc:sqlite:" + directory.resolve("plant.dbms"));
    }
}
