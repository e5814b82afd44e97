package tarn.databases.connection;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.kit.Options;

/** Validates the options of {@code connect dbms} and fills in their defaults. */
public final class ConnectOptions {
    private static final List<String> SERVER_OPTIONS = List.of("ip", "port", "user", "password");

    private ConnectOptions() {}

    /** Reads the options. Omitted ones are taken from the last connection, if it was of the same type. */
    public static Map<String, String> read(String name, Options given, Optional<Map<String, String>> last) {
        given.allowing("type", "layout", "memory", "ip", "port", "user", "password");
        String type = type(given);
        Map<String, String> previous = last.filter(options -> type.equals(options.get("type")))
                .orElse(type.equals("sqlite") ? ConnectionRegistry.defaults(name) : Map.of());
        return type.equals("psql") ? serverOptions(given, previous) : sqliteOptions(given, previous);
    }

    private static String type(Options given) {
        return given.choice("type", "sqlite", "psql", "postgres", "postgresql").equals("sqlite") ? "sqlite" : "psql";
    }

    /** Describes where a database is stored. Two connections with the same location reach the same rows. */
    public static String location(Map<String, String> options) {
        if ("psql".equals(options.get("type"))) {
            return "psql at " + address(options);
        }
        return "sqlite" + (options.containsKey("memory") ? " in memory" : "") + " with layout " + options.get("layout");
    }

    public static String address(Map<String, String> options) {
        return options.containsKey("ip") ? options.get("ip") + ":" + options.get("port") : "Local";
    }

    private static Map<String, String> sqliteOptions(Options given, Map<String, String> previous) {
        for (String key : SERVER_OPTIONS) {
            if (given.find(key).isPresent()) {
                throw badOption(
                        "SQLite has no server, so it takes no '" + key + "'. Leave it out, or use type = psql.");
            }
        }
        Map<String, String> options = new HashMap<>(Map.of("type", "sqlite"));
        options.put("layout", given.choice("layout", "columns", "rows"));
        if (given.find("layout").isEmpty()) {
            options.put("layout", previous.getOrDefault("layout", "columns"));
        }
        if (given.flag("memory", false)) {
            options.put("memory", "true");
        }
        return options;
    }

    private static Map<String, String> serverOptions(Options given, Map<String, String> previous) {
        if (given.flag("memory", false)
                || given.choice("layout", "rows", "columns").equals("columns")) {
            throw badOption("PostgreSQL keeps ordinary tables on its server. Leave out 'memory' and 'layout'.");
        }
        Map<String, String> options =
                new HashMap<>(Map.of("type", "psql", "layout", "rows", "ip", "127.0.0.1", "port", "5432"));
        options.putAll(previous);
        given.number("port", 1, 65_535);
        SERVER_OPTIONS.forEach(key -> given.find(key).ifPresent(value -> options.put(key, value)));
        if (!location(options).equals(location(previous))
                && given.find("password").isEmpty()) {
            // Never send a saved password to a different server.
            options.remove("password");
        }
        options.computeIfAbsent("user", given::require);
        return options;
    }

    private static TarnException badOption(String message) {
        return new TarnException(ErrorCode.BAD_OPTION, message);
    }
}
