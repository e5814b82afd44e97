package tarn.store.rows;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import tarn.api.data.ColumnType;
import tarn.api.store.RowEdit;
import tarn.api.store.RowSet;

/** How edits and alterations treat PostgreSQL's space, partitions and users' objects. */
abstract class PostgresChangeContract extends RowStoreContract {
    private static final String REWRITE_LIMIT = "tarn.postgres.rewrite.rows";
    private static final String SIZE = "SELECT pg_relation_size('t')";

    abstract Connection connect() throws SQLException;

    @Test
    void aTableTooLargeToRewriteGivesItsSpaceBack() throws SQLException {
        System.setProperty(REWRITE_LIMIT, "0");
        try {
            write(days(5, null));
        } finally {
            System.clearProperty(REWRITE_LIMIT);
        }
        String file = "SELECT pg_relation_filenode('t')";
        String sameFile = firstRow(connect(), file);
        long before = size();

        assertEquals(3 * 8_640, store().delete(database(), "t", beforeDay(3), List.of()));

        assertTrue(size() < before / 2, size() + " of " + before);
        assertEquals(sameFile, firstRow(connect(), file));
        assertEquals("17280|17280", firstRow(connect(), "SELECT count(*), count(DISTINCT timestamp) FROM t"));
    }

    @Test
    void anEditGivesItsSpaceBack() throws SQLException {
        write(rows(1, 20_000));
        long before = size();
        RowSet most = new RowSet();
        LongStream.rangeClosed(1, 20_000).filter(id -> id % 10 != 3).forEach(id -> most.add(1, id));

        write(editing(RowEdit.deleting(most)));

        assertTrue(size() < before / 5);
        assertEquals("2000|3|3", firstRow(connect(), "SELECT count(*), min(n % 10), max(n % 10) FROM t"));
    }

    @Test
    void onlyATableWithAKeyHasIndexesForIt() throws SQLException {
        String indexes = "SELECT string_agg(substring(indexdef FROM 'USING (.*?[)])'), ', ' ORDER BY indexname)"
                + " FROM pg_indexes WHERE tablename = 't'";
        write(rows(1, 2));
        assertEquals("brin (row_id)", firstRow(connect(), indexes));
        write(keyed("label,n", 1));
        assertEquals("btree (label, n), btree (row_id), brin (row_id)", firstRow(connect(), indexes));
        write(keyed("", 2));
        assertEquals("brin (row_id)", firstRow(connect(), indexes));
    }

    @Test
    void usersObjectsSurviveAlterations() throws SQLException {
        write(rows(1, 2));
        execute(connect(), """
                CREATE VIEW report AS SELECT row_id, n, label FROM t; CREATE INDEX own ON t (n);
                CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE division_by_zero; END';
                CREATE TRIGGER frozen BEFORE UPDATE ON t FOR EACH ROW EXECUTE FUNCTION refuse()
                """);

        store().alter(database(), "t", retyping(NUMBER, ColumnType.TEXT), List.of());
        store().alter(database(), "t", renaming("n", "label"), List.of());

        assertEquals("[[1, 1, 1], [1, 2, 2]]", contents());
        assertEquals("2|text|null", firstRow(connect(), "SELECT n, pg_typeof(n), label FROM report WHERE row_id = 2"));
        assertTrue(
                firstRow(connect(), "SELECT pg_get_indexdef('own'::regclass)").endsWith("(label)"));
        assertEquals("O", firstRow(connect(), "SELECT tgenabled FROM pg_trigger WHERE tgname = 'frozen'"));
    }

    @Test
    void aColumnKeptForAnOldTypeFollowsARenameAndStopsAtADrop() throws SQLException {
        write(rows(1, 2));
        execute(connect(), "CREATE VIEW bits AS SELECT n & 1 AS odd FROM t");
        store().alter(database(), "t", retyping(NUMBER, ColumnType.FLOAT), List.of());
        store().alter(database(), "t", renaming("n", "m"), List.of());
        execute(connect(), "INSERT INTO t (m) VALUES (7)");
        assertEquals("3|2", firstRow(connect(), "SELECT count(odd), sum(odd) FROM bits"));

        store().alter(database(), "t", renaming("label", "m"), List.of());
        write(rows(3, 3));
        assertEquals("4|3", firstRow(connect(), "SELECT count(*), count(odd) FROM bits"));
    }

    private long size() throws SQLException {
        return Long.parseLong(firstRow(connect(), SIZE));
    }
}
