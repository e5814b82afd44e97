package tarn.store.columnar.file;

import java.sql.SQLException;
import java.util.List;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.jdbc.SqlSession;
import tarn.jdbc.SqliteFileFormat;
import tarn.store.columnar.rollup.Rollup;

/** The SQLite schema of a columnar database, and the upgrade from versions 1 and 2, which had no checksums. */
public final class ChunkFileFormat {
    /** Version 1 lacks this table. */
    private static final String ROLLUPS = """
            CREATE TABLE rollup (id INTEGER PRIMARY KEY, first INTEGER NOT NULL, last INTEGER NOT NULL);
            CREATE INDEX rollup_by_place ON rollup (first);
            """;

    /** ADD COLUMN does not rewrite existing rows, so this is fast on any file. */
    private static final String CHECKSUMS = """
            ALTER TABLE catalog ADD COLUMN checksum INTEGER;
            ALTER TABLE chunk ADD COLUMN checksum INTEGER;
            ALTER TABLE part ADD COLUMN checksum INTEGER;
            ALTER TABLE unused ADD COLUMN checksum INTEGER;
            ALTER TABLE rollup ADD COLUMN checksum INTEGER;
            CREATE TABLE catalog_copy (id INTEGER PRIMARY KEY, name TEXT NOT NULL, columns BLOB NOT NULL, checksum INTEGER);
            CREATE TABLE unchecked (last_chunk INTEGER NOT NULL, checksum INTEGER);
            """;

    /** The application id spells "TRNC". */
    public static final SqliteFileFormat CURRENT =
            new SqliteFileFormat("columns", 0x54524E43, 4, """
            CREATE TABLE catalog (id INTEGER PRIMARY KEY, name TEXT NOT NULL, columns BLOB NOT NULL);
            CREATE TABLE chunk (place INTEGER PRIMARY KEY, id INTEGER NOT NULL, outline BLOB NOT NULL);
            CREATE TABLE part (id INTEGER PRIMARY KEY, bytes BLOB NOT NULL);
            CREATE TABLE unused (chunk INTEGER PRIMARY KEY);
            """ + ROLLUPS + CHECKSUMS);

    private ChunkFileFormat() {}

    /** Either table is enough, so that no single flipped bit can disable the checks. */
    static boolean hasChecksums(SqlSession session) throws SQLException {
        return hasTable(session, "catalog_copy") || hasTable(session, "unchecked");
    }

    static boolean hasTable(SqlSession session, String table) throws SQLException {
        return session.queryLong("SELECT count(*) FROM sqlite_schema WHERE name = ?", table) > 0;
    }

    /** What to select for the checksum: the column, or NULL in an older file. */
    static String checksumColumn(boolean hasChecksums) {
        return hasChecksums ? "checksum" : "NULL";
    }

    /** Adds checksums to everything but the parts. Those are most of the file, and get theirs in the background. */
    static void upgrade(SqlSession session) throws SQLException {
        VerifiedRows<CatalogTable.TableDefinition> tables = CatalogTable.read(session, "catalog", false);
        if (!tables.isIntact()) {
            throw new TarnException(ErrorCode.DAMAGED, "The list of tables cannot be read.");
        }
        if (!hasTable(session, "rollup")) {
            session.execute(ROLLUPS);
        }
        session.execute(CHECKSUMS);
        for (CatalogTable.TableDefinition table : tables.values()) {
            ChunkList list = ChunkList.read(session, table.id(), false);
            CatalogTable.saveTable(session, table);
            ChunkList.replace(session, table.id(), List.of(), list.chunks(), list.totals());
            for (Rollup rollup : list.rollups()) {
                ChunkList.addRollup(session, table.id(), rollup);
            }
        }
        for (long chunk : PartTable.readUnused(session, false).values()) {
            PartTable.markUnused(session, chunk);
        }
        PartTable.saveLastUnchecked(session, PartTable.lastChunkId(session));
        session.execute("PRAGMA user_version = " + CURRENT.version());
    }
}
