package tarn.operator.write;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tarn.api.net.Address;
import tarn.kit.Options;
import tarn.kit.schema.IdentifierRules;

/**
 * The options of {@code run operator}.
 *
 * @param tables the only tables that take rows, each with or without its database; empty for all
 */
public record OperatorOptions(
        boolean running, boolean createTable, boolean archive, boolean compress, Set<String> tables) {
    static final OperatorOptions DEFAULT = new OperatorOptions(true, true, true, true, Set.of());
    public static final List<String> KEYS = List.of(
            "policy",
            "create_table",
            "limit_tables",
            "archive",
            "archive_json",
            "compress_json",
            "archive_sql",
            "compress_sql",
            "update_tsd_info",
            "master_node",
            "master",
            "blockchain",
            "distributor",
            "flush_streaming",
            "threads");

    public static OperatorOptions parse(Options given) {
        Set<String> tables = given.find("limit_tables").stream()
                .flatMap(list ->
                        Arrays.stream(list.replaceAll("^[(\\[]|[)\\]]$", "").split(",", -1)))
                .map(name -> Arrays.stream(name.split("\\.", 2))
                        .map(IdentifierRules::table)
                        .collect(Collectors.joining(".")))
                .collect(Collectors.toSet());
        return new OperatorOptions(
                true,
                given.flag("create_table", true),
                given.flag("archive_json", given.flag("archive", true)),
                given.flag("compress_json", true),
                tables);
    }

    /** A warning for each given AnyLog option that is accepted but has no effect. */
    public static List<String> warnings(Options given, List<Address> masters) {
        List<String> warnings = new ArrayList<>();
        if (!given.flag("update_tsd_info", true)) {
            warnings.add("update_tsd_info has no effect: a receipt is always committed with its rows.");
        }
        boolean archiveSql = given.flag("archive_sql", false);
        if (given.flag("compress_sql", false) || archiveSql) {
            warnings.add("archive_sql and compress_sql have no effect: rows are loaded without SQL files.");
        }
        given.number("threads", 1, Integer.MAX_VALUE)
                .ifPresent(threads -> warnings.add("threads has no effect: each request's thread loads its own rows."));
        if (given.find("distributor").isPresent()) {
            warnings.add(
                    "distributor has no effect: 'run data distributor' and 'exit distributor' control the copies.");
        }
        if (!given.flag("flush_streaming", true)) {
            warnings.add("flush_streaming has no effect: buffers are always sealed on time.");
        }
        boolean otherMaster = given.find("master_node")
                .or(() -> given.find("master"))
                .filter(list -> !masters.containsAll(Address.parseList(list)))
                .isPresent();
        if (otherMaster || given.find("blockchain").isPresent()) {
            warnings.add("master_node and blockchain have no effect: tables are published to the masters that"
                    + " --master or 'run blockchain sync' names.");
        }
        return warnings;
    }

    static OperatorOptions fromMap(Map<String, String> saved) {
        String tables = saved.get("limit_tables");
        return new OperatorOptions(
                Boolean.parseBoolean(saved.get("running")),
                Boolean.parseBoolean(saved.get("create_table")),
                Boolean.parseBoolean(saved.get("archive_json")),
                Boolean.parseBoolean(saved.get("compress_json")),
                tables == null ? Set.of() : Set.of(tables.split(",", -1)));
    }

    Map<String, String> toMap() {
        Map<String, String> values = new HashMap<>(Map.of(
                "running", String.valueOf(running),
                "create_table", String.valueOf(createTable),
                "archive_json", String.valueOf(archive),
                "compress_json", String.valueOf(compress)));
        if (!tables.isEmpty()) {
            values.put("limit_tables", String.join(",", tables));
        }
        return values;
    }

    /** The extension of a format's archive files; null if the archive is off. */
    @Nullable
    String archiveExtension(String plainExtension) {
        if (!archive) {
            return null;
        }
        return compress ? plainExtension + ".gz" : plainExtension;
    }

    public OperatorOptions stopped() {
        return new OperatorOptions(false, createTable, archive, compress, tables);
    }

    public boolean acceptsTable(String dbms, String table) {
        return tables.isEmpty() || tables.contains(table) || tables.contains(dbms + "." + table);
    }
}
