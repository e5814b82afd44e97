package tarn.api.query;

import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.time.DateTimeException;
import java.time.ZoneId;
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
import tarn.api.data.Schema;
import tarn.api.data.TableProperties;
import tarn.api.data.TableSettings;
import tarn.api.ledger.Ledger;
import tarn.api.ledger.Policy;

/**
 * The definition of a materialized view. Queries find it as a ledger policy. It is also a setting of its table, so that
 * every cluster knows of it before it removes another row.
 *
 * @param id 16 hex digits, which tell it from earlier views of the same name
 * @param reads the table's columns that the query names. Later ones are kept from it, as they could change its meaning.
 * @param columns its own, with the types that they had when it was created
 * @param zone that of the query's buckets and time literals
 * @param retention empty if its buckets are kept for ever
 * @param revision counts the changes of its retention
 * @param aggregation the options of the {@code set aggregations} that made it; empty if SQL did
 */
public record MaterializedView(
        String dbms,
        String name,
        String id,
        String table,
        List<Column> reads,
        List<Column> columns,
        String query,
        ZoneId zone,
        String retention,
        long revision,
        String aggregation) {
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

    public static String policyId(String dbms, String name) {
        return POLICY_TYPE + "." + dbms + "." + name;
    }

    /** The views in a ledger. A policy that someone has written by hand, and that defines none, is passed over. */
    public static List<MaterializedView> listedIn(Ledger ledger) {
        return ledger.policies(POLICY_TYPE).stream()
                .flatMap(policy -> parse(policy::text).stream())
                .toList();
    }

    /** Reads {@link #toSetting}; empty for anything else. */
    public static Optional<MaterializedView> ofSetting(String value) {
        Map<String, String> fields = new HashMap<>();
        for (String field : value.substring(value.indexOf(' ') + 1).split("&", -1)) {
            int equals = field.indexOf('=');
            fields.put(field.substring(0, Math.max(0, equals)), field.substring(equals + 1));
        }
        return parse(key -> decode(fields.getOrDefault(key, "")));
    }

    /** Whether a table records that the view with this id was dropped. */
    public static boolean isDropped(String id, TableProperties table) {
        return table.setting(TableSettings.DROPPED_VIEW_PREFIX + id).isPresent();
    }

    private static Optional<MaterializedView> parse(UnaryOperator<String> field) {
        try {
            return Optional.of(ofFields(field)).filter(view -> isStateTable(stateTable(view.id)));
        } catch (IllegalArgumentException | IndexOutOfBoundsException | DateTimeException malformed) {
            return Optional.empty();
        }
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

    /** This view with another retention period, or with none if that is empty. */
    public MaterializedView withRetention(String period) {
        return new MaterializedView(
                dbms, name, id, table, reads, columns, query, zone, period, revision + 1, aggregation);
    }

    public MaterializedView withId(String other) {
        return new MaterializedView(
                dbms, name, other, table, reads, columns, query, zone, retention, revision, aggregation);
    }

    /** Its columns, as lists of tables show them. */
    public Schema schema() {
        Schema plain = new Schema(columns);
        return plain.timeAxis()
                .map(time -> plain.withProperties(TableProperties.NONE.withTimeColumn(time)))
                .orElse(plain);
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
        fields.put("reads", format(reads));
        fields.put("columns", format(columns));
        fields.put("sql", query);
        fields.put("timezone", zone.getId());
        fields.put("retention", retention);
        fields.put("revision", Long.toString(revision));
        fields.put("aggregation", aggregation);
        return fields;
    }

    private static MaterializedView ofFields(UnaryOperator<String> field) {
        return new MaterializedView(
                field.apply("dbms"),
                field.apply("name"),
                field.apply("view_id"),
                field.apply("table"),
                parseColumns(field.apply("reads")),
                parseColumns(field.apply("columns")),
                field.apply("sql"),
                ZoneId.of(field.apply("timezone")),
                field.apply("retention"),
                Long.parseLong(field.apply("revision")),
                field.apply("aggregation"));
    }

    private static String format(List<Column> columns) {
        return columns.stream()
                .map(column -> encode(column.name()) + ":" + column.type())
                .collect(Collectors.joining(" "));
    }

    private static List<Column> parseColumns(String text) {
        return Stream.of(text.split(" ", -1))
                .filter(word -> !word.isEmpty())
                .map(word -> word.split(":", -1))
                .map(pair -> new Column(decode(pair[0]), ColumnType.valueOf(pair[1])))
                .toList();
    }

    private static String encode(String text) {
        return URLEncoder.encode(text, StandardCharsets.UTF_8);
    }

    private static String decode(String text) {
        return URLDecoder.decode(text, StandardCharsets.UTF_8);
    }
}
