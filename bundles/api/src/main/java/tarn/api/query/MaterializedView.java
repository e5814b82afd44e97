package tarn.api.query;

import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.ledger.Ledger;
import tarn.api.ledger.Policy;

/**
 * The definition of a materialized view. Queries find it as a ledger policy. It is also a setting of its table, so that
 * every cluster knows of it before it removes another row.
 *
 * @param id 16 hex digits, which tell it from earlier views of the same name
 * @param reads the table's columns that the query names. Later ones are kept from it, as they could change its meaning.
 * @param columns the names given apart from the query; empty if none are
 * @param zone that of the query's buckets and time literals
 * @param retention empty if its buckets are kept for ever
 * @param revision counts the changes of its retention
 */
public record MaterializedView(
        String dbms,
        String name,
        String id,
        String table,
        List<Column> reads,
        List<String> columns,
        String query,
        ZoneId zone,
        String retention,
        long revision) {
    public static final String POLICY_TYPE = "materialized_view";

    private static final String STATE_TABLE_PREFIX = "tarn_view_";
    private static final Pattern STATE_TABLE = Pattern.compile(STATE_TABLE_PREFIX + "[0-9a-f]{16}");

    /** Whether a table is the hidden one in which some view keeps its frozen buckets. */
    public static boolean isStateTable(String table) {
        return table.startsWith(STATE_TABLE_PREFIX)
                && STATE_TABLE.matcher(table).matches();
    }

    public static String stateTable(String id) {
        return STATE_TABLE_PREFIX + id;
    }

    public static String idOfStateTable(String table) {
        return table.substring(STATE_TABLE_PREFIX.length());
    }

    public static String policyId(String dbms, String name) {
        return POLICY_TYPE + "." + dbms + "." + name;
    }

    /** The views in a ledger. A policy that someone has written by hand, and that defines none, is passed over. */
    public static List<MaterializedView> listedIn(Ledger ledger) {
        return ledger.policies(POLICY_TYPE).stream()
                .flatMap(policy -> of(policy).stream())
                .toList();
    }

    public static Optional<MaterializedView> of(Policy policy) {
        try {
            MaterializedView view = ofFields(policy::text);
            return isStateTable(stateTable(view.id)) ? Optional.of(view) : Optional.empty();
        } catch (IllegalArgumentException | IndexOutOfBoundsException | DateTimeException malformed) {
            return Optional.empty();
        }
    }

    /** Reads {@link #toSetting}. */
    public static MaterializedView ofSetting(String value) {
        Map<String, String> fields = new HashMap<>();
        for (String field : value.substring(value.indexOf(' ') + 1).split("&", -1)) {
            String[] pair = field.split("=", -1);
            fields.put(pair[0], decode(pair[1]));
        }
        return ofFields(key -> fields.getOrDefault(key, ""));
    }

    public Policy toPolicy() {
        Map<String, Object> fields = new LinkedHashMap<>(Map.of("id", policyId(dbms, name)));
        fields.putAll(fields());
        return new Policy(POLICY_TYPE, fields);
    }

    /** The value of the table's setting. It begins with the columns that ALTER must leave alone. */
    public String toSetting() {
        return reads.stream().map(Column::name).collect(Collectors.joining(","))
                + fields().entrySet().stream()
                        .map(field -> field.getKey() + "=" + encode(field.getValue()))
                        .collect(Collectors.joining("&", " ", ""));
    }

    /** @param period empty for none */
    public MaterializedView withRetention(String period) {
        return new MaterializedView(dbms, name, id, table, reads, columns, query, zone, period, revision + 1);
    }

    public MaterializedView withId(String other) {
        return new MaterializedView(dbms, name, other, table, reads, columns, query, zone, retention, revision);
    }

    @Override
    public String toString() {
        return dbms + "." + name;
    }

    private Map<String, String> fields() {
        Map<String, String> fields = new LinkedHashMap<>();
        fields.put("dbms", dbms);
        fields.put("name", name);
        fields.put("view_id", id);
        fields.put("table", table);
        fields.put(
                "reads",
                join(reads.stream()
                        .flatMap(
                                column -> Stream.of(column.name(), column.type().name()))));
        fields.put("columns", join(columns.stream()));
        fields.put("sql", query);
        fields.put("timezone", zone.getId());
        fields.put("retention", retention);
        fields.put("revision", Long.toString(revision));
        return fields;
    }

    private static MaterializedView ofFields(UnaryOperator<String> field) {
        List<String> pairs = split(field.apply("reads"));
        List<Column> reads = new ArrayList<>();
        for (int i = 0; i < pairs.size(); i += 2) {
            reads.add(new Column(pairs.get(i), ColumnType.valueOf(pairs.get(i + 1))));
        }
        return new MaterializedView(
                field.apply("dbms"),
                field.apply("name"),
                field.apply("view_id"),
                field.apply("table"),
                List.copyOf(reads),
                split(field.apply("columns")),
                field.apply("sql"),
                ZoneId.of(field.apply("timezone")),
                field.apply("retention"),
                Long.parseLong(field.apply("revision")));
    }

    private static String join(Stream<String> words) {
        return words.map(MaterializedView::encode).collect(Collectors.joining(" "));
    }

    private static List<String> split(String text) {
        return text.isEmpty()
                ? List.of()
                : Stream.of(text.split(" ", -1)).map(MaterializedView::decode).toList();
    }

    private static String encode(String text) {
        return URLEncoder.encode(text, StandardCharsets.UTF_8);
    }

    private static String decode(String text) {
        return URLDecoder.decode(text, StandardCharsets.UTF_8);
    }
}
