package tarn.store.columnar;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.sqlite.SQLiteConfig;
import tarn.api.command.Cancellation;
import tarn.api.data.Block;
import tarn.api.data.Rows;
import tarn.api.data.Schema;
import tarn.api.node.Launch;
import tarn.api.query.Fragment;
import tarn.api.query.ScanReport;
import tarn.api.store.Database;
import tarn.api.store.Verification;
import tarn.api.store.Write;
import tarn.jdbc.Session;
import tarn.kit.testing.FakeSwitchboard;
import tarn.store.columnar.chunk.Rollup;
import tarn.store.columnar.table.Upkeep;

/** A store with one database in a directory of its own, and a cache small enough to evict. */
final class StoreUnderTest implements AfterEachCallback {
    private final FakeSwitchboard switchboard = new FakeSwitchboard();
    private Launch launch = withCache(4_000_000);
    private final Path directory;
    private final Database database;
    private ColumnarStore store = new ColumnarStore(launch, switchboard);

    StoreUnderTest(boolean inMemory) {
        try {
            directory = Files.createTempDirectory("tarn-columnar");
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        database = new Database("plant", inMemory ? Map.of("memory", "true") : Map.of("file", file().toString()));
    }

    ColumnarStore store() {
        return store;
    }

    Database database() {
        return database;
    }

    Path file() {
        return directory.resolve("plant.dbms");
    }

    void replace() {
        store.deactivate();
        store = new ColumnarStore(launch, switchboard);
    }

    void replace(long cacheBytes) {
        launch = withCache(cacheBytes);
        replace();
    }

    void replace(Map<String, String> properties) {
        launch = new Launch(properties::get);
        replace();
    }

    private static Launch withCache(long bytes) {
        return new Launch(Map.of("tarn.store.cache.bytes", Long.toString(bytes))::get);
    }

    void write(String table, Schema schema, Rows rows) {
        store.write(database, List.of(new Write(table, schema, rows, List.of(), null)));
    }

    void write(String table, Block block) {
        write(table, block.schema(), Rows.of(List.of(block)));
    }

    List<Block> scan(Fragment fragment) {
        List<Block> blocks = new ArrayList<>();
        store.scan(database, fragment, new Cancellation(), blocks::add);
        return blocks;
    }

    ScanReport report(Fragment fragment) {
        return store.scan(database, fragment, new Cancellation(), block -> true);
    }

    List<Rollup> rollups(String table) {
        return Objects.requireNonNull(store.opened(database).table(table))
                .state()
                .rollups()
                .all();
    }

    /** Runs a statement on the file as another program would. */
    void runOutside(String sql) throws SQLException {
        try (Connection connection = connect();
                Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    long numberOutside(String sql) throws SQLException {
        return numbersOutside(sql).get(0);
    }

    List<Long> numbersOutside(String sql) throws SQLException {
        try (Connection connection = connect()) {
            return new Session(connection).list(sql, row -> row.getLong(1));
        }
    }

    Verification verify() {
        return store.verify(database, new Cancellation());
    }

    byte[] closedFile() throws IOException {
        store.close(database);
        return Files.readAllBytes(file());
    }

    void overwrite(byte[] content) throws IOException {
        store.drop(database);
        Files.write(file(), content);
    }

    /** Changes one part of the chunk at an index of a table's list, and closes the database. */
    void damagePart(String table, int index, int part) throws SQLException {
        long chunk = Objects.requireNonNull(store.opened(database).table(table))
                .state()
                .chunks()
                .get(index)
                .id();
        store.close(database);
        runOutside("UPDATE part SET bytes = CAST(bytes || x'01' AS BLOB) WHERE id = " + (chunk << 20 | part));
    }

    /** Turns the file into what version 1 or 2 of the format would have been. */
    void downgrade(int version) throws SQLException {
        store.close(database);
        for (String table : List.of("catalog", "chunk", "part", "unused", "rollup")) {
            runOutside("ALTER TABLE " + table + " DROP COLUMN checksum");
        }
        runOutside("DROP TABLE catalog_copy");
        runOutside("DROP TABLE unchecked");
        runOutside("DELETE FROM chunk WHERE id = 0");
        if (version == 1) {
            runOutside("DELETE FROM part WHERE id >> 20 IN (SELECT id FROM rollup)");
            runOutside("DROP TABLE rollup");
        }
        runOutside("PRAGMA user_version = " + version);
    }

    Connection connect() throws SQLException {
        return new SQLiteConfig().createConnection("jdbc:sqlite:" + file());
    }

    /** Does now what the compactor would once writes have stopped. */
    void compact() {
        compact(database);
    }

    void compact(Database which) {
        Upkeep upkeep = store.opened(which).upkeep();
        Upkeep.Progress progress = Upkeep.Progress.WORKED;
        while (progress == Upkeep.Progress.WORKED) {
            progress = upkeep.step(true);
        }
    }

    long diskBytes() {
        return file().toFile().length()
                + directory.resolve("plant.dbms-wal").toFile().length();
    }

    @Override
    public void afterEach(ExtensionContext context) throws IOException {
        store.drop(database);
        store.deactivate();
        try (Stream<Path> files = Files.list(directory)) {
            for (Path file : files.toList()) {
                Files.delete(file);
            }
        }
        Files.delete(directory);
    }
}
