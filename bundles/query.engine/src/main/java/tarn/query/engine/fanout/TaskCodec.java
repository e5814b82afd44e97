package tarn.query.engine.fanout;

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
import tarn.kit.Json;

/** A task as JSON, in which an expression is a list that begins with its kind. */
final class TaskCodec {
    private static final int VERSION = 1;

    private TaskCodec() {}

    static byte[] encode(Task task) {
        Map<String, @Nullable Object> json = new LinkedHashMap<>();
        json.put("version", VERSION);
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
        Fragment fragment = task.fragment();
        if (fragment != null) {
            json.put("filter", plain(fragment.filter()));
            if (fragment.shape() instanceof Fragment.Select select) {
                json.put("outputs", each(select.outputs(), TaskCodec::plain));
                json.put(
                        "order",
                        each(select.order(), sort -> List.of(sort.column(), sort.descending(), sort.nullsFirst())));
                json.put("limit", select.limit());
            } else if (fragment.shape() instanceof Fragment.Group group) {
                json.put("keys", each(group.keys(), TaskCodec::plain));
                json.put(
                        "aggregates",
                        each(
                                group.aggregates(),
                                one -> Arrays.asList(one.kind().name(), plain(one.argument()), plain(one.order()))));
            }
        }
        return Json.bytes(json);
    }

    private static <T> List<@Nullable Object> each(List<T> items, Function<T, @Nullable Object> plain) {
        List<@Nullable Object> list = new ArrayList<>();
        items.forEach(item -> list.add(plain.apply(item)));
        return list;
    }

    private static @Nullable Object plain(@Nullable Expr expr) {
        if (expr instanceof Expr.Ref column) {
            return List.of("column", column.type().name(), column.name());
        }
        if (expr instanceof Expr.Literal literal) {
            return Arrays.asList("literal", literal.type().name(), literal.value());
        }
        if (expr instanceof Expr.Call call) {
            return List.of("call", call.type().name(), call.op().name(), each(call.arguments(), TaskCodec::plain));
        }
        if (expr instanceof Expr.Bucket bucket) {
            return Arrays.asList(
                    "bucket",
                    bucket.type().name(),
                    plain(bucket.time()),
                    bucket.unit().name(),
                    bucket.count(),
                    bucket.zone().getId());
        }
        return null;
    }

    static Task decode(JsonNode json) {
        if (json.path("version").asInt() > VERSION) {
            throw new TarnException(
                    ErrorCode.NEWER_FORMAT,
                    "The query fragment has version " + json.path("version").asInt() + ", and this node reads up to "
                            + VERSION + ". Update the bundle tarn.query.engine here.");
        }
        try {
            String table = json.required("table").asText();
            return new Task(
                    json.required("dbms").asText(),
                    table,
                    json.required("cluster").asText(),
                    json.required("member").asInt(),
                    Address.parse(json.required("address").asText()),
                    json.required("committed").asBoolean(),
                    new Task.Members(ids(json.path("members")), ids(json.path("relayed")), ids(json.path("unheard"))),
                    json.path("allColumns").asBoolean(),
                    json.has("filter") ? new Fragment(table, optional(json.required("filter")), shape(json)) : null);
        } catch (IllegalArgumentException | DateTimeException malformed) {
            throw new TarnException(
                    ErrorCode.BAD_SYNTAX,
                    "The query fragment cannot be read (" + malformed.getMessage()
                            + "). Run the same version of Tarn on both nodes.",
                    malformed);
        }
    }

    private static Set<Integer> ids(JsonNode json) {
        return Set.copyOf(list(json, JsonNode::asInt));
    }

    private static Fragment.Shape shape(JsonNode json) {
        if (json.has("outputs")) {
            return new Fragment.Select(
                    list(json.required("outputs"), TaskCodec::expr),
                    list(
                            json.required("order"),
                            sort -> new Sort(
                                    sort.required(0).asInt(),
                                    sort.required(1).asBoolean(),
                                    sort.required(2).asBoolean())),
                    json.required("limit").asLong());
        }
        return new Fragment.Group(
                list(json.required("keys"), TaskCodec::expr),
                list(
                        json.required("aggregates"),
                        one -> new Aggregate(
                                Aggregate.Kind.valueOf(one.required(0).asText()),
                                expr(one.required(1)),
                                optional(one.required(2)))));
    }

    private static <T> List<T> list(JsonNode items, Function<JsonNode, T> reader) {
        List<T> list = new ArrayList<>();
        for (JsonNode item : items) {
            list.add(reader.apply(item));
        }
        return list;
    }

    private static @Nullable Expr optional(JsonNode json) {
        return json.isNull() ? null : expr(json);
    }

    private static Expr expr(JsonNode json) {
        ColumnType type = ColumnType.valueOf(json.required(1).asText());
        JsonNode body = json.required(2);
        return switch (json.required(0).asText()) {
            case "column" -> new Expr.Ref(body.asText(), type);
            case "literal" -> new Expr.Literal(type, body.isNull() ? null : constant(body, type));
            case "call" -> new Expr.Call(Op.valueOf(body.asText()), type, list(json.required(3), TaskCodec::expr));
            case "bucket" ->
                new Expr.Bucket(
                        expr(body),
                        ChronoUnit.valueOf(json.required(3).asText()),
                        json.required(4).asLong(),
                        ZoneId.of(json.required(5).asText()));
            default -> throw new IllegalArgumentException("no expression is a " + json.required(0));
        };
    }

    private static Object constant(JsonNode value, ColumnType type) {
        return switch (type) {
            case BOOL -> Boolean.valueOf(value.asBoolean());
            case INT, TIMESTAMP -> Long.valueOf(value.asLong());
            case FLOAT -> Double.valueOf(value.asDouble());
            case NUMERIC_TEXT, TEXT -> value.asText();
        };
    }
}
