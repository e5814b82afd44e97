package tarn.query.planner;

import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Schema;
import tarn.api.error.TarnException;
import tarn.api.query.Aggregate;
import tarn.api.query.Expr;
import tarn.api.query.Op;
import tarn.api.query.Planner;
import tarn.kit.Names;
import tarn.kit.Suggestions;

/** Resolves the names and functions in a statement's expressions. */
final class Binder {
    /** BETWEEN, CASE and aliases repeat what they hold, so short text can stand for a huge expression. */
    private static final int MOST_NODES = 100_000;

    private static final int DEEPEST = 256;
    private static final int MOST_PERIODS = 8;
    private static final List<String> OTHER_FUNCTIONS =
            List.of("range", "now", "date", "timestamp", "datetime", "period", "increments", "nullif");

    private final Query query;
    private final Map<String, Expr> columns = new LinkedHashMap<>();
    private final Operators operators;
    private final Times times;
    private final IdentityHashMap<Syntax.Call, Expr> buckets = new IdentityHashMap<>();
    private int nodes;
    private int depth;
    private int periods;

    Binder(Query query, String table, Schema schema, Planner.Context context) {
        this.query = query;
        Types types = new Types(context.zone());
        this.operators = new Operators(types);
        this.times = new Times(context, types, table);
        schema.columns().forEach(column -> columns.put(column.name(), Expr.column(column)));
        context.extensions().forEach(columns::putIfAbsent);
    }

    /**
     * Where an expression stands.
     *
     * @param groups takes its aggregates; null where there may be none
     * @param aliases whether it may use the select list's names
     */
    record Scope(String clause, @Nullable Groups groups, boolean aliases) {}

    /** Settles what a call of {@code increments} stands for, so that an alias or a position can refer to it. */
    Expr.Bucket declareIncrements(Syntax.Call call, @Nullable Expr where) {
        Expr.Bucket bucket = times.increments(call, time -> bind(time, new Scope("increments()", null, false)), where);
        buckets.put(call, bucket);
        return bucket;
    }

    Expr bind(Syntax syntax, Scope scope) {
        if (++nodes > MOST_NODES || ++depth > DEEPEST) {
            throw Refusals.unparsed("The SQL is too large or too deeply nested. Simplify its expressions.");
        }
        Expr bound;
        if (syntax instanceof Syntax.Constant constant) {
            bound = constant.value();
        } else if (syntax instanceof Syntax.Name name) {
            bound = name(name, scope);
        } else if (syntax instanceof Syntax.Operation operation) {
            bound = operation(operation, scope);
        } else if (syntax instanceof Syntax.Call call) {
            bound = call(call, scope);
        } else if (syntax instanceof Syntax.Span) {
            throw Refusals.invalid("A length of time must be added to or taken from a time, as in now() - 1 hour.");
        } else {
            throw Refusals.invalid("* stands only alone in the select list, or in count(*).");
        }
        depth--;
        return bound;
    }

    Optional<Query.Item> aliased(String name) {
        return query.items().stream()
                .filter(item -> item.aliased() && item.key().equals(name))
                .findFirst();
    }

    void checkTable(String table) {
        if (!table.isEmpty() && !table.equals(query.tableAlias()) && !table.equalsIgnoreCase(query.table())) {
            throw Refusals.invalid("'" + table + "' is not the queried table, which is '" + query.table() + "'.");
        }
    }

    private Expr name(Syntax.Name name, Scope scope) {
        checkTable(name.table());
        Expr column = columns.get(name.name());
        // Among groups a column that is not a key has no one value, so an alias of that name is what is meant.
        boolean usable = column != null
                && (scope.groups() == null
                        || scope.groups().keys().contains(column)
                        || (scope.groups().keys().isEmpty() && !scope.groups().aggregates()));
        if (!usable && scope.aliases() && name.table().isEmpty()) {
            Optional<Query.Item> item = aliased(name.name());
            if (item.isPresent()) {
                return bind(item.get().value(), new Scope(scope.clause(), scope.groups(), false));
            }
        }
        return column != null ? column : unknown(name.name(), scope);
    }

    private Expr unknown(String name, Scope scope) {
        if (name.equals("current_timestamp") || name.equals("current_date")) {
            return bind(new Syntax.Call(name.substring("current_".length()), false, List.of()), scope);
        }
        Expr asSent = columns.get(Names.column(name));
        if (asSent != null) {
            return asSent;
        }
        List<String> known = new ArrayList<>(columns.keySet());
        query.items().stream().filter(item -> item.aliased() && scope.aliases()).forEach(item -> known.add(item.key()));
        throw Refusals.invalid("Table '" + query.table() + "' has no column " + Refusals.quote(name) + "."
                + Suggestions.hint(name, known) + " 'get columns' lists them, and text goes in single quotes.");
    }

    private Expr operation(Syntax.Operation operation, Scope scope) {
        List<Syntax> operands = operation.operands();
        if (operation.op() == Op.ADD || operation.op() == Op.SUBTRACT) {
            Optional<Syntax.Span> span = span(operands.get(1));
            if (span.isPresent()) {
                long count = span.get().count() * (operation.op() == Op.ADD ? 1 : -1);
                return times.shift(
                        bind(operands.get(0), scope), count, span.get().unit());
            }
        }
        return operators.apply(operation.op(), all(operands, scope));
    }

    private Optional<Syntax.Span> span(Syntax syntax) {
        if (syntax instanceof Syntax.Name name && !columns.containsKey(name.name())) {
            return Spans.find(name.name());
        }
        return syntax instanceof Syntax.Span span ? Optional.of(span) : Optional.empty();
    }

    private List<Expr> all(List<Syntax> operands, Scope scope) {
        List<Expr> bound = new ArrayList<>(operands.size());
        for (Syntax operand : operands) {
            bound.add(bind(operand, scope));
        }
        return bound;
    }

    private Expr call(Syntax.Call call, Scope scope) {
        if (call.distinct() && !call.name().equals("count")) {
            throw Refusals.invalid("DISTINCT is supported in count() only, not in " + call.name() + "().");
        }
        Aggregate.Kind kind = Groups.FUNCTIONS.get(call.name());
        if (kind != null) {
            return aggregate(call.distinct() ? Aggregate.Kind.COUNT_DISTINCT : kind, call, scope);
        }
        Op op = Operators.FUNCTIONS.get(call.name());
        if (op != null) {
            int most = op == Op.COALESCE ? Integer.MAX_VALUE : op == Op.ROUND ? 2 : 1;
            return operators.apply(op, all(arguments(call, 1, most), scope));
        }
        return switch (call.name()) {
            case "range" ->
                operators.apply(
                        Op.SUBTRACT,
                        List.of(
                                aggregate(Aggregate.Kind.MAX, call, scope),
                                aggregate(Aggregate.Kind.MIN, call, scope)));
            case "nullif" -> {
                List<Syntax> pair = arguments(call, 2, 2);
                yield bind(Syntax.of(Op.CASE, new Syntax.Operation(Op.EQUAL, pair), Syntax.NULL, pair.get(0)), scope);
            }
            case "now" -> times.timestamp(all(arguments(call, 0, 0), scope));
            case "timestamp", "datetime" -> times.timestamp(all(arguments(call, 0, 8), scope));
            case "date" -> times.startOf(times.timestamp(all(arguments(call, 0, 8), scope)), ChronoUnit.DAYS);
            case "period" -> period(call, scope);
            case "increments" -> increments(call);
            default -> throw unknownFunction(call.name());
        };
    }

    private Expr increments(Syntax.Call call) {
        Expr bucket = buckets.get(call);
        if (bucket == null) {
            throw Refusals.invalid("increments() must be an entry of the select list or of GROUP BY.");
        }
        return bucket;
    }

    private Expr aggregate(Aggregate.Kind kind, Syntax.Call call, Scope scope) {
        Groups groups = scope.groups();
        if (groups == null) {
            throw Refusals.invalid(call.name() + "() cannot stand in " + scope.clause()
                    + ". An aggregate belongs in the select list, HAVING or ORDER BY.");
        }
        Syntax written = arguments(call, 1, 1).get(0);
        Expr argument = kind == Aggregate.Kind.COUNT && written instanceof Syntax.Star
                ? Types.integer(1)
                : bind(written, new Scope("another aggregate", null, false));
        return groups.result(
                switch (kind) {
                    case COUNT, COUNT_DISTINCT -> new Aggregate(kind, argument, null);
                    case SUM, AVG, STDDEV -> new Aggregate(kind, Types.asNumber(argument, call.name() + "()"), null);
                    case MIN, MAX ->
                        new Aggregate(kind, argument.type().numeric() ? Types.asNumber(argument, "") : argument, null);
                    case FIRST, LAST -> new Aggregate(kind, argument, rowTime(call.name()));
                });
    }

    private Expr rowTime(String function) {
        return Stream.of("timestamp", Column.INSERT_TIMESTAMP.name())
                .map(columns::get)
                .filter(column -> column != null && column.type() == ColumnType.TIMESTAMP)
                .findFirst()
                .orElseThrow(() -> Refusals.invalid(function + "() goes by the column 'timestamp', which table '"
                        + query.table() + "' lacks. Use ORDER BY with LIMIT 1."));
    }

    private Expr period(Syntax.Call call, Scope scope) {
        if (!scope.clause().equals("WHERE")
                || call.arguments().size() < 4
                || call.arguments().size() > 5) {
            throw Refusals.invalid("period() belongs in WHERE, as period(unit, number, time, column[, and filter]).");
        }
        if (++periods > MOST_PERIODS) {
            throw Refusals.invalid("A statement may use period() " + MOST_PERIODS + " times at most.");
        }
        List<Expr> rest = all(call.arguments().subList(2, call.arguments().size()), scope);
        Expr filter = rest.size() == 3 ? Types.asCondition(rest.get(2), "The filter of period()") : null;
        return times.period(Spans.of(call), rest.get(0), rest.get(1), filter);
    }

    private static List<Syntax> arguments(Syntax.Call call, int least, int most) {
        int given = call.arguments().size();
        if (given < least || given > most) {
            String wanted = least == most ? "" + least : given < least ? "at least " + least : "at most " + most;
            throw Refusals.invalid(call.name() + "() takes " + wanted + " argument(s), not " + given + ".");
        }
        return call.arguments();
    }

    private static TarnException unknownFunction(String name) {
        List<String> known = Stream.of(Groups.FUNCTIONS.keySet(), Operators.FUNCTIONS.keySet(), OTHER_FUNCTIONS)
                .flatMap(Collection::stream)
                .sorted()
                .toList();
        return Refusals.invalid("There is no function " + Refusals.quote(name) + "." + Suggestions.hint(name, known)
                + " The functions are " + String.join(", ", known) + ".");
    }
}
