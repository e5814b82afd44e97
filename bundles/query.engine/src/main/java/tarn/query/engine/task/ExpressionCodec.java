package tarn.query.engine.task;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.function.AggregateFunction;
import tarn.api.function.FunctionCatalog;
import tarn.api.function.Overload;
import tarn.api.function.ScalarFunction;
import tarn.api.function.SqlFunction;
import tarn.api.query.Aggregate;
import tarn.api.query.Expr;
import tarn.api.query.Interval;
import tarn.api.query.Op;
import tarn.query.engine.series.held.SpanFunction;

/**
 * Encodes an expression or an aggregate as a JSON array whose first element is its kind. A function goes by its
 * signature.
 */
record ExpressionCodec(FunctionCatalog functions) {
    static <T> List<@Nullable Object> encodeList(List<T> items, Function<T, @Nullable Object> encoder) {
        List<@Nullable Object> list = new ArrayList<>();
        items.forEach(item -> list.add(encoder.apply(item)));
        return list;
    }

    static @Nullable Object encodeExpr(@Nullable Expr expr) {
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
                    encodeList(call.arguments(), ExpressionCodec::encodeExpr));
        }
        if (expr instanceof Expr.Bucket bucket) {
            return Arrays.asList(
                    "bucket",
                    bucket.type().name(),
                    encodeExpr(bucket.time()),
                    bucket.unit().name(),
                    bucket.count(),
                    bucket.zone().getId(),
                    bucket.offset().months(),
                    bucket.offset().micros());
        }
        if (expr instanceof Expr.FunctionCall call) {
            return List.of(
                    "function",
                    call.type().name(),
                    call.overload().signature().id(),
                    encodeList(call.operands(), ExpressionCodec::encodeExpr));
        }
        return null;
    }

    /** Version 1 reads only the first three elements. */
    static Object encodeAggregate(Aggregate aggregate) {
        Overload overload = aggregate.overload();
        List<Expr> rest = aggregate.inputs().subList(1, aggregate.inputs().size());
        return Arrays.asList(
                aggregate.kind().name(),
                encodeExpr(aggregate.argument()),
                null,
                encodeList(rest, ExpressionCodec::encodeExpr),
                overload == null ? null : overload.signature().id());
    }

    Aggregate decodeAggregate(JsonNode json) {
        Aggregate.Kind kind = Aggregate.Kind.valueOf(json.required(0).asText());
        Expr argument = decodeExpr(json.required(1));
        if (!json.has(3)) {
            return new Aggregate(kind, argument, decodeOptionalExpr(json.required(2)));
        }
        List<Expr> inputs = decodeList(json.required(3), this::decodeExpr);
        inputs.add(0, argument);
        return new Aggregate(
                kind,
                inputs,
                kind == Aggregate.Kind.FUNCTION ? findFunction(json.required(4), AggregateFunction.class) : null);
    }

    private Overload findFunction(JsonNode id, Class<? extends SqlFunction> kind) {
        return functions
                .find(id.asText())
                .or(() -> Optional.of(SpanFunction.OVERLOAD)
                        .filter(spans -> spans.signature().id().equals(id.asText())))
                .filter(overload -> kind.isInstance(overload.function()))
                .orElseThrow(() -> new TarnException(
                        ErrorCode.NOT_AVAILABLE,
                        "This node has no function " + id.asText()
                                + ". Install or update the bundle that provides it here."));
    }

    static <T> List<T> decodeList(JsonNode items, Function<JsonNode, T> decoder) {
        List<T> list = new ArrayList<>();
        for (JsonNode item : items) {
            list.add(decoder.apply(item));
        }
        return list;
    }

    @Nullable
    Expr decodeOptionalExpr(JsonNode json) {
        return json.isNull() ? null : decodeExpr(json);
    }

    Expr decodeExpr(JsonNode json) {
        ColumnType type = ColumnType.valueOf(json.required(1).asText());
        JsonNode body = json.required(2);
        return switch (json.required(0).asText()) {
            case "column" -> new Expr.Ref(body.asText(), type);
            case "literal" -> new Expr.Literal(type, body.isNull() ? null : decodeConstant(body, type));
            case "call" ->
                new Expr.Call(Op.valueOf(body.asText()), type, decodeList(json.required(3), this::decodeExpr));
            case "bucket" ->
                new Expr.Bucket(
                        decodeExpr(body),
                        ChronoUnit.valueOf(json.required(3).asText()),
                        json.required(4).asLong(),
                        ZoneId.of(json.required(5).asText()),
                        new Interval(json.path(6).asLong(), json.path(7).asLong()));
            case "function" ->
                new Expr.FunctionCall(
                        findFunction(body, ScalarFunction.class), type, decodeList(json.required(3), this::decodeExpr));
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
