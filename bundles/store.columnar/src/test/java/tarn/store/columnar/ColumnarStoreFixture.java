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
import tarn.api.store.VerificationResult;
import tarn.api.store.Write;
import tarn.jdbc.SqlSession;
import tarn.kit.testing.FakeSwitchboard;
import tarn.store.columnar.rollup.Rollup;
import tarn.store.columnar.table.DatabaseMaintenance;

/** A store with one database in a directory of its own, and a cache small enough to evict. */
final class ColumnarStoreFixture implements AfterEachCallback {
    private final FakeSwitchboard switchboard = new FakeSwitchboard();
    private Launch launch = withCache(4_000_000);
    private final Path directory;
    private final Database database;
    private ColumnarStore store = new ColumnarStore(launch, switchboard);

    ColumnarStoreFixture(boolean inMemory) {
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

    void restart() {
        store.deactivate();
        store = new ColumnarStore(launch, switchboard);
    }

    void restart(long cacheBytes) {
        launch = withCache(cacheBytes);
        restart();
    }

    void restart(Map<String, String> properties) {
        launch = new Launch(properties::get);
        restart();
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
        return Objects.requireNonNull(store.openDatabase(database).table(table))
                .state()
                .rollupIndex()
                .all();
    }

    /** Runs a statement on the file as another program would. */
    void executeDirectly(String sql) throws SQLException {
        try (Connection connection = connect();
                Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    long queryNumber(String sql) throws SQLException {
        return queryNumbers(sql).get(0);
    }

    List<Long> queryNumbers(String sql) throws SQLException {
        try (Connection connection = connect()) {
            return new SqlSession(connection).queryList(sql, row -> row.getLong(1));
        }
    }

    VerificationResult verify() {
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
        long chunk = Objects.requireNonNull(store.openDatabase(database).table(table))
                .state()
                .chunks()
                .get(index)
                .id();
        store.close(database);
        executeDirectly("UPDATE part SET bytes = CAST(bytes || x'01' AS BLOB) WHERE id = " + (chunk << 20 | part));
    }

    /** Turns the file into what version 1 or 2 of the format would have been. */
    void downgrade(int version) throws SQLException {
        store.close(database);
        for (String table : List.of("catalog", "chunk", "part", "unused", "rollup")) {
            executeDirectly("ALTER TABLE " + table + " DROP COLUMN checksum");
        }
        executeDirectly("DROP TABLE catalog_copy");
        executeDirectly("DROP TABLE unchecked");
        executeDirectly("DROP TABLE tarn$receipt_pack");
        executeDirectly("DROP TABLE tarn$receipt_hash");
        executeDirectly("DELETE FROM chunk WHERE id = 0");
        if (version == 1) {
            executeDirectly("DELETE FROM part WHERE id >> 20 IN (SELECT id FROM rollup)");
            executeDirectly("DROP TABLE rollup");
        }
        executeDirectly("PRAGMA user_version = " + version);
    }

    Connection connect() throws SQLException {
        return new SQLiteConfig().createConnection("jdbc:sqlite:" + file());
    }

    /** Does now what the compactor would once writes have stopped. */
    void compact() {
        compact(database);
    }

    void compact(Database which) {
        DatabaseMaintenance databaseMaintenance = store.openDatabase(which).maintenance();
        DatabaseMaintenance.MaintenanceProgress progress = DatabaseMaintenance.MaintenanceProgress.WORKED;
        while (progress == DatabaseMaintenance.MaintenanceProgress.WORKED) {
            progress = databaseMaintenance.step(true);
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
