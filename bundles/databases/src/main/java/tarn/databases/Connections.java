package tarn.databases;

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
import tarn.kit.Suggestions;

/**
 * The saved connections. A disconnected database stays on record, so that a write cannot start an empty one in front of
 * its rows.
 */
final class Connections {
    static final String KEPT_RESULTS = "system_query";

    private static final String KIND = "dbms";
    private static final String DISCONNECTED = "disconnected";

    private final Settings settings;
    private final Home home;
    private final Switchboard switchboard;
    private final Map<String, Connection> open = new ConcurrentSkipListMap<>();

    Connections(Settings settings, Home home, Switchboard switchboard) {
        this.settings = settings;
        this.home = home;
        this.switchboard = switchboard;
        settings.all(KIND).forEach((name, options) -> {
            if (!options.containsKey(DISCONNECTED)) {
                open.put(name, connection(name, options));
            }
        });
    }

    /** Kept results are ordinary tables, since they are there for other tools to read. */
    static Map<String, String> defaults(String name) {
        return Map.of("type", "sqlite", "layout", name.equals(KEPT_RESULTS) ? "rows" : "columns");
    }

    List<Connection> all() {
        return List.copyOf(open.values());
    }

    Optional<Connection> find(String name) {
        return Optional.ofNullable(open.get(name));
    }

    Connection get(String name) {
        Connection connection = open.get(name);
        if (connection == null) {
            throw notConnected(name);
        }
        return connection;
    }

    /** The options that a database was last connected with, whether or not it still is. */
    Optional<Map<String, String>> saved(String name) {
        return settings.find(KIND, name).map(options -> {
            Map<String, String> plain = new HashMap<>(options);
            plain.remove(DISCONNECTED);
            return plain;
        });
    }

    void ensure(String name) {
        if (!open.containsKey(name)) {
            connectIfNew(name);
        }
    }

    private synchronized void connectIfNew(String name) {
        if (saved(name).isEmpty()) {
            connect(name, defaults(name));
        } else if (!open.containsKey(name)) {
            throw notConnected(name);
        }
    }

    /** Connects a database. One that is connected can take new credentials, but not a new place. */
    synchronized void connect(String name, Map<String, String> options) {
        Connection current = open.get(name);
        if (current != null) {
            Map<String, String> before = saved(name).orElse(defaults(name));
            if (before.equals(options)) {
                return;
            }
            if (!ConnectOptions.place(before).equals(ConnectOptions.place(options))) {
                throw new TarnException(
                        ErrorCode.BAD_OPTION,
                        "Database '%s' is already connected as %s. To connect another in its place, first run: disconnect dbms %1$s"
                                .formatted(name, ConnectOptions.place(before)));
            }
            close(current, connection -> connection.store().close(connection.database()));
        }
        try {
            Connection fresh = connection(name, options);
            fresh.store().open(fresh.database());
            save(fresh, options);
            open.put(name, fresh);
        } catch (RuntimeException failure) {
            if (current != null) {
                open.put(name, new Connection(current.database(), switchboard));
            }
            throw failure;
        }
    }

    synchronized void disconnect(String name) {
        Map<String, String> options = saved(name).orElseThrow(() -> notConnected(name));
        find(name).ifPresent(current -> {
            close(current, connection -> {
                options.put(DISCONNECTED, "true");
                settings.put(KIND, name, options);
                connection.store().close(connection.database());
            });
            open.remove(name);
        });
    }

    /** Destroys a database, connected or not, once {@code first} has run with it connected and nothing writing. */
    synchronized void drop(String name, Consumer<Connection> first) {
        Connection current = find(name).orElseGet(() -> connection(name, savedOrOnDisk(name)));
        close(current, connection -> {
            first.accept(connection);
            connection.store().drop(connection.database());
            settings.remove(KIND, name);
        });
        open.remove(name);
    }

    private Map<String, String> savedOrOnDisk(String name) {
        return saved(name)
                .or(() -> Files.exists(file(name)) ? Optional.of(defaults(name)) : Optional.empty())
                .orElseThrow(() -> notConnected(name));
    }

    private void save(Connection fresh, Map<String, String> options) {
        try {
            settings.put(KIND, fresh.name(), options);
        } catch (RuntimeException failure) {
            fresh.store().close(fresh.database());
            throw failure;
        }
    }

    private static void close(Connection connection, Consumer<Connection> how) {
        connection.alone(() -> {
            how.accept(connection);
            connection.markClosed();
            return connection;
        });
    }

    /** The file is not saved, so that a home can be moved. */
    private Connection connection(String name, Map<String, String> saved) {
        Map<String, String> options = new HashMap<>(saved);
        if ("sqlite".equals(options.get("type")) && !options.containsKey("memory")) {
            options.put("file", file(name).toString());
        }
        return new Connection(new Database(name, options), switchboard);
    }

    private Path file(String name) {
        return home.directory(WorkDirectory.DATABASES).resolve(name + ".dbms");
    }

    private TarnException notConnected(String name) {
        String message = saved(name)
                .map(options ->
                        "Database '%s' was disconnected. To use it again, run: connect dbms %1$s where type = %s"
                                .formatted(name, options.get("type")))
                .orElseGet(() ->
                        "Database '%s' is not connected.%s To create it, run: connect dbms %1$s where type = sqlite"
                                .formatted(name, Suggestions.hint(name, open.keySet())));
        return new TarnException(ErrorCode.DATABASE_NOT_CONNECTED, message);
    }
}
