package tarn.grafana;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Schema;
import tarn.api.error.TarnException;
import tarn.kit.json.Json;

/**
 * Turns a command's output into rows. JSON is read by its structure, a text table by the dashed line under its header,
 * and any other text line by line.
 */
final class CommandOutputParser {
    private CommandOutputParser() {}

    static PanelRows parse(String text) {
        List<Map<String, Object>> records = new ArrayList<>();
        try {
            addJsonRecords(Json.tree("The reply", text), records);
        } catch (TarnException notJson) {
            addTextRecords(text.lines().filter(line -> !line.isBlank()).toList(), records);
        }
        Map<String, ColumnType> types = new LinkedHashMap<>();
        records.forEach(row -> row.forEach((key, value) -> types.merge(key, typeOf(value), ColumnType::widen)));
        List<List<@Nullable Object>> rows = new ArrayList<>();
        for (Map<String, Object> row : records) {
            List<@Nullable Object> cells = new ArrayList<>();
            types.forEach((key, type) -> cells.add(type.text() ? Objects.toString(row.get(key), null) : row.get(key)));
            rows.add(cells);
        }
        List<Column> columns = new ArrayList<>();
        types.forEach((key, type) -> columns.add(new Column(key, type)));
        return new PanelRows(new Schema(columns), rows);
    }

    private static void addJsonRecords(JsonNode reply, List<Map<String, Object>> records) {
        if (reply.has("Query") || reply.isArray()) {
            for (JsonNode item : reply.isArray() ? reply : reply.path("Query")) {
                // A policy is wrapped in an object whose only key is the policy's type.
                records.add(fields(
                        item.size() == 1 && item.elements().next().isObject()
                                ? item.elements().next()
                                : item));
            }
        } else if (reply.isObject() && reply.valueStream().allMatch(JsonNode::isContainerNode)) {
            for (Map.Entry<String, JsonNode> named : reply.properties()) {
                for (JsonNode item : named.getValue().isArray() ? named.getValue() : List.of(named.getValue())) {
                    Map<String, Object> row = new LinkedHashMap<>(Map.of("key", named.getKey()));
                    row.putAll(fields(item));
                    records.add(row);
                }
            }
        } else if (!reply.isMissingNode()) {
            records.add(fields(reply));
        }
    }

    private static Map<String, Object> fields(JsonNode item) {
        Map<String, Object> row = new LinkedHashMap<>();
        for (Map.Entry<String, JsonNode> field :
                item.isObject() ? item.properties() : Map.of("value", item).entrySet()) {
            JsonNode value = field.getValue();
            if (value.isNumber() || value.isBoolean()) {
                row.put(field.getKey(), value.isNumber() ? value.numberValue() : value.booleanValue());
            } else if (!value.isNull()) {
                row.put(field.getKey(), value.isTextual() ? value.asText() : value.toString());
            }
        }
        return row;
    }

    private static void addTextRecords(List<String> lines, List<Map<String, Object>> records) {
        int[] ruleLines = IntStream.range(0, lines.size())
                .filter(index -> lines.get(index).matches("-[-|]*\\|"))
                .toArray();
        if (ruleLines.length != 1) {
            lines.forEach(line -> records.add(Map.of("reply", line)));
            return;
        }
        String rule = lines.get(ruleLines[0]);
        for (String line : lines.subList(ruleLines[0] + 1, lines.size())) {
            Map<String, Object> row = new LinkedHashMap<>();
            for (int start = 0; start < rule.length(); start = rule.indexOf('|', start) + 1) {
                List<String> title = new ArrayList<>();
                for (String above : lines.subList(0, ruleLines[0])) {
                    title.add(cell(above, start, rule));
                }
                row.put(String.join(" ", title).strip(), cell(line, start, rule));
            }
            records.add(row);
        }
    }

    private static String cell(String line, int start, String rule) {
        int end = Math.min(rule.indexOf('|', start), line.length());
        return line.substring(Math.min(start, end), end).strip();
    }

    private static ColumnType typeOf(Object value) {
        return value instanceof Number
                ? ColumnType.FLOAT
                : value instanceof Boolean ? ColumnType.BOOL : ColumnType.TEXT;
    }
}
