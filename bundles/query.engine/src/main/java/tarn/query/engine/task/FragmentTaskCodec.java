package tarn.query.engine.task;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.net.Address;
import tarn.api.query.Aggregate;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.Op;
import tarn.api.query.Sort;
import tarn.kit.json.Json;
import tarn.query.engine.task.FragmentTask.MemberCoverage;

/** Encodes a task as JSON. An expression is an array whose first element is its kind. */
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
        json.put("folded", task.foldedColumns());
        Fragment fragment = task.fragment();
        if (fragment != null) {
            json.put("filter", encodeExpr(fragment.filter()));
            if (fragment.shape() instanceof Fragment.Select select) {
                json.put("outputs", encodeList(select.outputs(), FragmentTaskCodec::encodeExpr));
                json.put(
                        "order",
                        encodeList(
                                select.order(), sort -> List.of(sort.column(), sort.descending(), sort.nullsFirst())));
                json.put("limit", select.limit());
            } else if (fragment.shape() instanceof Fragment.Group group) {
                json.put("keys", encodeList(group.keys(), FragmentTaskCodec::encodeExpr));
                json.put(
                        "aggregates",
                        encodeList(
                                group.aggregates(),
                                aggregate -> Arrays.asList(
                                        aggregate.kind().name(),
                                        encodeExpr(aggregate.argument()),
                                        encodeExpr(aggregate.order()))));
            }
        }
        return Json.toBytes(json);
    }

    private static <T> List<@Nullable Object> encodeList(List<T> items, Function<T, @Nullable Object> encoder) {
        List<@Nullable Object> list = new ArrayList<>();
        items.forEach(item -> list.add(encoder.apply(item)));
        return list;
    }

    private static @Nullable Object encodeExpr(@Nullable Expr expr) {
        if (expr instanceof Expr.Ref column) {
            return List.of("column", column.type().name(), column.name());
        }
        if (expr instanceof Expr.Literal literal) {
            return Arrays.asList("literal", literal.type().name(), literal.value());
        }
        if (expr instanceof Expr.Call call) {
            return List.of(
                    "call",
                    call.type().name(),
                    call.op().name(),
                    encodeList(call.arguments(), FragmentTaskCodec::encodeExpr));
        }
        if (expr instanceof Expr.Bucket bucket) {
            return Arrays.asList(
                    "bucket",
                    bucket.type().name(),
                    encodeExpr(bucket.time()),
                    bucket.unit().name(),
                    bucket.count(),
                    bucket.zone().getId());
        }
        return null;
    }

    static FragmentTask decode(JsonNode json) {
        int version = json.path("version").asInt();
        if (version > FragmentVersions.LATEST) {
            throw new TarnException(
                    ErrorCode.NEWER_FORMAT,
                    "The query fragment has version " + version + ", and this node reads up to "
                            + FragmentVersions.LATEST + ". Update the bundle tarn.query.engine here.");
        }
        FragmentTask task = decodeTask(json);
        FragmentVersions.checkSender(task, version);
        return task;
    }

    private static FragmentTask decodeTask(JsonNode json) {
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
                    Set.copyOf(decodeList(json.path("folded"), JsonNode::asText)),
                    json.has("filter")
                            ? new Fragment(table, decodeOptionalExpr(json.required("filter")), decodeShape(json))
                            : null);
        } catch (IllegalArgumentException | DateTimeException malformed) {
            throw new TarnException(
                    ErrorCode.BAD_SYNTAX,
                    "The query fragment cannot be read (" + malformed.getMessage()
                            + "). Run the same version of Tarn on both nodes.",
                    malformed);
        }
    }

    private static Set<Integer> decodeIds(JsonNode json) {
        return Set.copyOf(decodeList(json, JsonNode::asInt));
    }

    private static Fragment.Shape decodeShape(JsonNode json) {
        if (json.has("outputs")) {
            return new Fragment.Select(
                    decodeList(json.required("outputs"), FragmentTaskCodec::decodeExpr),
                    decodeList(
                            json.required("order"),
                            sort -> new Sort(
                                    sort.required(0).asInt(),
                                    sort.required(1).asBoolean(),
                                    sort.required(2).asBoolean())),
                    json.required("limit").asLong());
        }
        return new Fragment.Group(
                decodeList(json.required("keys"), FragmentTaskCodec::decodeExpr),
                decodeList(
                        json.required("aggregates"),
                        aggregate -> new Aggregate(
                                Aggregate.Kind.valueOf(aggregate.required(0).asText()),
                                decodeExpr(aggregate.required(1)),
                                decodeOptionalExpr(aggregate.required(2)))));
    }

    private static <T> List<T> decodeList(JsonNode items, Function<JsonNode, T> decoder) {
        List<T> list = new ArrayList<>();
        for (JsonNode item : items) {
            list.add(decoder.apply(item));
        }
        return list;
    }

    private static @Nullable Expr decodeOptionalExpr(JsonNode json) {
        return json.isNull() ? null : decodeExpr(json);
    }

    private static Expr decodeExpr(JsonNode json) {
        ColumnType type = ColumnType.valueOf(json.required(1).asText());
        JsonNode body = json.required(2);
        return switch (json.required(0).asText()) {
            case "column" -> new Expr.Ref(body.asText(), type);
            case "literal" -> new Expr.Literal(type, body.isNull() ? null : decodeConstant(body, type));
            case "call" ->
                new Expr.Call(
                        Op.valueOf(body.asText()), type, decodeList(json.required(3), FragmentTaskCodec::decodeExpr));
            case "bucket" ->
                new Expr.Bucket(
                        decodeExpr(body),
                        ChronoUnit.valueOf(json.required(3).asText()),
                        json.required(4).asLong(),
                        ZoneId.of(json.required(5).asText()));
            default -> throw new IllegalArgumentException("no expression is a " + json.required(0));
        };
    }

    private static Object decodeConstant(JsonNode value, ColumnType type) {
        return switch (type) {
            case BOOL -> Boolean.valueOf(value.asBoolean());
            case INT, TIMESTAMP -> Long.valueOf(value.asLong());
            case FLOAT -> Double.valueOf(value.asDouble());
            case NUMERIC_TEXT, TEXT -> value.asText();
        };
    }
}
