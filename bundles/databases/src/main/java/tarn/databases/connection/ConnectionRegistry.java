package tarn.databases.connection;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Consumer;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.node.Home;
import tarn.api.node.Settings;
import tarn.api.node.WorkDirectory;
import tarn.api.store.Database;
import tarn.api.wiring.Switchboard;
import tarn.kit.command.SpellingSuggester;

/**
 * The node's database connections, saved in the settings. A disconnected database stays saved, so that a later write is
 * refused instead of creating an empty database that hides the old one.
 */
public final class ConnectionRegistry {
    public static final String RESULTS_DATABASE = "system_query";

    private static final String KIND = "dbms";
    private static final String DISCONNECTED = "disconnected";

    private final Settings settings;
    private final Home home;
    private final Switchboard switchboard;
    private final Map<String, DatabaseConnection> open = new ConcurrentSkipListMap<>();

    public ConnectionRegistry(Settings settings, Home home, Switchboard switchboard) {
        this.settings = settings;
        this.home = home;
        this.switchboard = switchboard;
        settings.all(KIND).forEach((name, options) -> {
            if (!options.containsKey(DISCONNECTED)) {
                open.put(name, newConnection(name, options));
            }
        });
    }

    /**
     * The options of a database that a write creates. Saved query results use ordinary tables, so that other tools can
     * read them.
     */
    public static Map<String, String> defaults(String name) {
        return Map.of("type", "sqlite", "layout", name.equals(RESULTS_DATABASE) ? "rows" : "columns");
    }

    public List<DatabaseConnection> all() {
        return List.copyOf(open.values());
    }

    public Optional<DatabaseConnection> find(String name) {
        return Optional.ofNullable(open.get(name));
    }

    public DatabaseConnection get(String name) {
        DatabaseConnection connection = open.get(name);
        if (connection == null) {
            throw notConnected(name);
        }
        return connection;
    }

    /** The options that a database was last connected with, even if it is now disconnected. */
    public Optional<Map<String, String>> savedOptions(String name) {
        return settings.find(KIND, name).map(options -> {
            Map<String, String> withoutFlag = new HashMap<>(options);
            withoutFlag.remove(DISCONNECTED);
            return withoutFlag;
        });
    }

    public void ensureConnected(String name) {
        if (!open.containsKey(name)) {
            connectIfNew(name);
        }
    }

    private synchronized void connectIfNew(String name) {
        if (savedOptions(name).isEmpty()) {
            connect(name, defaults(name));
        } else if (!open.containsKey(name)) {
            throw notConnected(name);
        }
    }

    /** Connects a database. One that is already connected can change its credentials, but not its location. */
    public synchronized void connect(String name, Map<String, String> options) {
        DatabaseConnection current = open.get(name);
        if (current != null) {
            Map<String, String> previous = savedOptions(name).orElse(defaults(name));
            if (previous.equals(options)) {
                return;
            }
            if (!ConnectOptions.location(previous).equals(ConnectOptions.location(options))) {
                throw new TarnException(
                        ErrorCode.BAD_OPTION,
                        "Database '%s' is already connected as %s. To connect another in its place, first run: disconnect dbms %1$s"
                                .formatted(name, ConnectOptions.location(previous)));
            }
            close(current, connection -> connection.store().close(connection.database()));
        }
        try {
            DatabaseConnection opened = newConnection(name, options);
            opened.store().open(opened.database());
            save(opened, options);
            open.put(name, opened);
        } catch (RuntimeException failure) {
            if (current != null) {
                open.put(name, new DatabaseConnection(current.database(), switchboard));
            }
            throw failure;
        }
    }

    public synchronized void disconnect(String name) {
        Map<String, String> options = savedOptions(name).orElseThrow(() -> notConnected(name));
        find(name).ifPresent(current -> {
            close(current, connection -> {
                options.put(DISCONNECTED, "true");
                settings.put(KIND, name, options);
                connection.store().close(connection.database());
            });
            open.remove(name);
        });
    }

    /** Destroys a database, connected or not. {@code beforeDestroy} runs first, under the exclusive lock. */
    public synchronized void drop(String name, Consumer<DatabaseConnection> beforeDestroy) {
        DatabaseConnection current = find(name).orElseGet(() -> newConnection(name, savedOrOnDisk(name)));
        close(current, connection -> {
            beforeDestroy.accept(connection);
            connection.destroy();
            try {
                settings.remove(KIND, name);
            } finally {
                open.remove(name);
            }
        });
    }

    private Map<String, String> savedOrOnDisk(String name) {
        return savedOptions(name)
                .or(() -> Files.exists(file(name)) ? Optional.of(defaults(name)) : Optional.empty())
                .orElseThrow(() -> notConnected(name));
    }

    private void save(DatabaseConnection opened, Map<String, String> options) {
        try {
            settings.put(KIND, opened.name(), options);
        } catch (RuntimeException failure) {
            opened.store().close(opened.database());
            throw failure;
        }
    }

    private static void close(DatabaseConnection connection, Consumer<DatabaseConnection> action) {
        connection.runExclusively(() -> {
            action.accept(connection);
            connection.markClosed();
        });
    }

    /** The file's path is computed here and not saved, so that the home directory can be moved. */
    private DatabaseConnection newConnection(String name, Map<String, String> saved) {
        Map<String, String> options = new HashMap<>(saved);
        if ("sqlite".equals(options.get("type")) && !options.containsKey("memory")) {
            options.put("file", file(name).toString());
        }
        return new DatabaseConnection(new Database(name, options), switchboard);
    }

    private Path file(String name) {
        return home.directory(WorkDirectory.DATABASES).resolve(name + ".dbms");
    }

    private TarnException notConnected(String name) {
        String message = savedOptions(name)
                .map(options ->
                        "Database '%s' was disconnected. To use it again, run: connect dbms %1$s where type = %s"
                                .formatted(name, options.get("type")))
                .orElseGet(() ->
                        "Database '%s' is not connected.%s To create it, run: connect dbms %1$s where type = sqlite"
                                .formatted(name, SpellingSuggester.hint(name, open.keySet())));
        return new TarnException(ErrorCode.DATABASE_NOT_CONNECTED, message);
    }
}
