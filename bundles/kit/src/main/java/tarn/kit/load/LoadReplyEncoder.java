package tarn.kit.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import tarn.api.data.Column;
import tarn.api.load.LoadPreview;
import tarn.api.load.LoadPreview.TablePreview;
import tarn.api.load.LoadResult;
import tarn.kit.json.Json;

/** Encodes the JSON reply to a request that brought rows. */
public final class LoadReplyEncoder {
    private LoadReplyEncoder() {}

    /** Built by concatenation, since every streamed row gets a reply. */
    public static byte[] encode(LoadResult result) {
        String reply = "{\"AnyLog.status\":\"Success\",\"AnyLog.hash\":\"" + result.hash() + "\",\"rows\":"
                + result.rows()
                + (result.duplicate() ? ",\"duplicate\":true" : "")
                + (result.duplicate() && result.remaining() < result.rows()
                        ? ",\"rows_remaining\":" + result.remaining()
                        : "")
                + (result.rejected() > 0
                        ? ",\"rejected\":" + result.rejected() + ",\"errors\":" + Json.toText(result.errors())
                        : "")
                + (result.keptAsText().isEmpty() ? "" : ",\"kept_as_text\":" + Json.toText(result.keptAsText()))
                + (result.notices().isEmpty() ? "" : ",\"notices\":" + Json.toText(result.notices()))
                + (result.copies() > 0 ? ",\"copies\":" + result.copies() : "")
                + "}";
        return reply.getBytes(UTF_8);
    }

    public static byte[] encode(LoadPreview preview) {
        Map<String, Object> reply = new LinkedHashMap<>();
        reply.put("AnyLog.status", "Success");
        reply.put("dry_run", true);
        reply.put("rows", preview.rows());
        reply.put("rejected", preview.rejected());
        reply.put("errors", preview.errors());
        reply.put(
                "tables",
                preview.tables().stream().map(LoadReplyEncoder::describeTable).toList());
        return Json.toBytes(reply);
    }

    private static Map<String, Object> describeTable(TablePreview table) {
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("dbms", table.dbms());
        fields.put("table", table.table());
        fields.put("new", table.isNew());
        fields.put("time_column", table.timeColumn());
        fields.put("rows", table.rows());
        fields.put("rejected", table.rejected());
        fields.put(
                "columns",
                table.columns().stream().map(LoadReplyEncoder::describeColumn).toList());
        fields.put("kept_as_text", table.keptAsText());
        return fields;
    }

    private static Map<String, String> describeColumn(Column column) {
        return new TreeMap<>(Map.of("name", column.name(), "type", column.type().sqlName()));
    }
}
