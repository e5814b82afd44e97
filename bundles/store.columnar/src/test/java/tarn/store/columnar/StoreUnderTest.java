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
import tarn.api.store.Write;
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
