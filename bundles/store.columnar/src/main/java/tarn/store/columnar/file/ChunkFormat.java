package tarn.store.columnar.file;

import tarn.jdbc.FileFormat;

/** The tables of a columnar database. */
public final class ChunkFormat {
    /** The application id spells "TRNC". */
    public static final FileFormat CURRENT = new FileFormat("columns", 0x54524E43, 1, """
            CREATE TABLE catalog (id INTEGER PRIMARY KEY, name TEXT NOT NULL, columns BLOB NOT NULL);
            CREATE TABLE chunk (place INTEGER PRIMARY KEY, id INTEGER NOT NULL, outline BLOB NOT NULL);
            CREATE TABLE part (id INTEGER PRIMARY KEY, bytes BLOB NOT NULL);
            CREATE TABLE unused (chunk INTEGER PRIMARY KEY);
            """);

    private ChunkFormat() {}
}
