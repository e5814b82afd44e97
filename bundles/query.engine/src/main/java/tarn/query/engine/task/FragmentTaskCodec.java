package tarn.query.engine.task;

import static tarn.query.engine.task.ExpressionCodec.decodeList;
import static tarn.query.engine.task.ExpressionCodec.encodeExpr;
import static tarn.query.engine.task.ExpressionCodec.encodeList;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.DateTimeException;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnHistory;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.function.FunctionCatalog;
import tarn.api.net.Address;
import tarn.api.query.Fragment;
import tarn.api.query.GroupLimit;
import tarn.api.query.Sort;
import tarn.kit.json.Json;
import tarn.query.engine.frozen.ViewRead;
import tarn.query.engine.task.FragmentTask.MemberCoverage;

/** Encodes a task as JSON. */
final class FragmentTaskCodec {
    private FragmentTaskCodec() {}

    static byte[] encode(FragmentTask task) {
        Map<String, @Nullable Object> json = new LinkedHashMap<>();
        json.put("version", FragmentVersions.neededBy(task));
        json.put("dbms", task.dbms());
        json.put("table", task.table());
        json.put("cluster", task.cluster());
        json.put("member", task.member());
        json.put("address", task.address().toString());
        json.put("committed", task.committed());
        json.put("members", task.members().all());
        json.put("relayed", task.members().relayed());
        json.put("unheard", task.members().unheard());
        json.put("allColumns", task.allColumns());
        json.put("timeColumn", task.timeColumn());
        json.put("alterations", task.history().toString());
        json.put("folded", task.foldedColumns());
        Fragment fragment = task.fragment();
        if (fragment != null) {
            json.put("filter", encodeExpr(fragment.filter()));
            if (fragment.shape() instanceof Fragment.Select select) {
                json.put("outputs", encodeList(select.outputs(), ExpressionCodec::encodeExpr));
                json.put("order", encodeOrder(select.order()));
                json.put("limit", select.limit());
                GroupLimit top = select.perGroup();
                if (top != null) {
                    json.put("perGroup", List.of(top.keys(), encodeOrder(top.order()), top.limit(), top.withTies()));
                }
            } else if (fragment.shape() instanceof Fragment.Group group) {
                json.put("keys", encodeList(group.keys(), ExpressionCodec::encodeExpr));
                json.put("aggregates", encodeList(group.aggregates(), ExpressionCodec::encodeAggregate));
            }
        }
        ViewRead view = task.view();
        if (view != null) {
            json.put("view", Arrays.asList(view.name(), view.id(), view.positions(), encodeExpr(view.filter())));
        }
        return Json.toBytes(json);
    }

    static FragmentTask decode(JsonNode json, FunctionCatalog functions) {
        int version = json.path("version").asInt();
        if (version > FragmentVersions.LATEST) {
            throw new TarnException(
                    ErrorCode.NEWER_FORMAT,
                    "The query fragment has version " + version + ", and this node reads up to "
                            + FragmentVersions.LATEST + ". Update the bundle tarn.query.engine here.");
        }
        FragmentTask task = decodeTask(json, new ExpressionCodec(functions));
        FragmentVersions.checkSender(task, version);
        return task;
    }

    private static FragmentTask decodeTask(JsonNode json, ExpressionCodec expressions) {
        try {
            String table = json.required("table").asText();
            return new FragmentTask(
                    json.required("dbms").asText(),
                    table,
                    json.required("cluster").asText(),
                    json.required("member").asInt(),
                    Address.parse(json.required("address").asText()),
                    json.required("committed").asBoolean(),
                    new MemberCoverage(
                            decodeIds(json.path("members")),
                            decodeIds(json.path("relayed")),
                            decodeIds(json.path("unheard"))),
                    json.path("allColumns").asBoolean(),
                    json.path("timeColumn").asText(),
                    ColumnHistory.parse(json.path("alterations").asText()),
                    Set.copyOf(decodeList(json.path("folded"), JsonNode::asText)),
                    json.has("filter")
                            ? new Fragment(
                                    table,
                                    expressions.decodeOptionalExpr(json.required("filter")),
                                    decodeShape(json, expressions))
                            : null,
                    json.has("view") ? decodeView(json.required("view"), expressions) : null);
        } catch (IllegalArgumentException | DateTimeException malformed) {
            throw new TarnException(
                    ErrorCode.BAD_SYNTAX,
                    "The query fragment cannot be read (" + malformed.getMessage()
                            + "). Run the same version of Tarn on both nodes.",
                    malformed);
        }
    }

    private static ViewRead decodeView(JsonNode json, ExpressionCodec expressions) {
        return new ViewRead(
                json.required(0).asText(),
                json.required(1).asText(),
                decodeList(json.required(2), JsonNode::asInt),
                expressions.decodeOptionalExpr(json.required(3)));
    }

    private static Set<Integer> decodeIds(JsonNode json) {
        return Set.copyOf(decodeList(json, JsonNode::asInt));
    }

    private static Fragment.Shape decodeShape(JsonNode json, ExpressionCodec expressions) {
        if (json.has("outputs")) {
            return new Fragment.Select(
                    decodeList(json.required("outputs"), expressions::decodeExpr),
                    decodeOrder(json.required("order")),
                    json.required("limit").asLong(),
                    json.has("perGroup") ? decodeGroupLimit(json.required("perGroup")) : null);
        }
        return new Fragment.Group(
                decodeList(json.required("keys"), expressions::decodeExpr),
                decodeList(json.required("aggregates"), expressions::decodeAggregate));
    }

    private static GroupLimit decodeGroupLimit(JsonNode json) {
        return new GroupLimit(
                decodeList(json.required(0), JsonNode::asInt),
                decodeOrder(json.required(1)),
                json.required(2).asLong(),
                json.required(3).asBoolean());
    }

    private static List<?> encodeOrder(List<Sort> order) {
        return encodeList(order, sort -> List.of(sort.column(), sort.descending(), sort.nullsFirst()));
    }

    private static List<Sort> decodeOrder(JsonNode json) {
        return decodeList(
                json,
                sort -> new Sort(
                        sort.required(0).asInt(),
                        sort.required(1).asBoolean(),
                        sort.required(2).asBoolean()));
    }
}
