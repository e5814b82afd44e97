package tarn.query.planner.analyze;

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
import tarn.api.data.TableProperties;
import tarn.api.error.TarnException;
import tarn.api.plan.ScanNode.TableSource;
import tarn.api.query.Aggregate;
import tarn.api.query.Expr;
import tarn.api.query.Op;
import tarn.api.sql.PlanningContext;
import tarn.kit.command.SpellingSuggester;
import tarn.kit.schema.IdentifierRules;
import tarn.query.planner.syntax.SelectStatement;
import tarn.query.planner.syntax.SelectStatement.SelectListItem;
import tarn.query.planner.syntax.SqlErrors;
import tarn.query.planner.syntax.SqlLiterals;
import tarn.query.planner.syntax.SyntaxNode;
import tarn.query.planner.syntax.TimeIntervals;

/** Binds a statement's syntax nodes to typed expressions, by resolving their names and functions. */
final class ExpressionBinder {
    /** BETWEEN, CASE and aliases repeat their operands, so a short statement can expand to a huge expression. */
    private static final int MAX_NODES = 100_000;

    private static final int MAX_DEPTH = 256;
    private static final int MAX_PERIODS = 8;
    private static final List<String> OTHER_FUNCTIONS =
            List.of("range", "now", "date", "timestamp", "datetime", "period", "increments", "nullif");

    private final SelectStatement statement;
    private final TableSource source;
    private final Schema schema;
    private final PlanningContext context;
    private final Map<String, Expr> columns = new LinkedHashMap<>();
    private final OperatorResolver operators;
    private final TimeFunctions timeFunctions;
    private final IdentityHashMap<SyntaxNode.Call, Expr> declaredBuckets = new IdentityHashMap<>();
    private int nodeCount;
    private int depth;
    private int periodCount;

    ExpressionBinder(SelectStatement statement, TableSource table, Schema schema, PlanningContext context) {
        this.source = table;
        this.statement = statement;
        this.schema = schema;
        this.context = context;
        TypeCoercion coercion = new TypeCoercion(context.zone());
        this.operators = new OperatorResolver(coercion);
        this.timeFunctions = new TimeFunctions(context, coercion, table);
        schema.columns().forEach(column -> columns.put(column.name(), Expr.column(column)));
        context.extensions().forEach(columns::putIfAbsent);
    }

    /**
     * The clause that an expression is in, and what that clause allows.
     *
     * @param grouping collects the expression's aggregates; null where aggregates are not allowed
     * @param allowsAliases whether the expression may use the select list's aliases
     */
    record BindingScope(String clause, @Nullable GroupingColumns grouping, boolean allowsAliases) {}

    /** Binds a call of {@code increments} in advance, so that an alias or a position can refer to it. */
    Expr.Bucket declareIncrements(SyntaxNode.Call call, @Nullable Expr where) {
        Expr.Bucket bucket = timeFunctions.increments(
                call, time -> bind(time, new BindingScope("increments()", null, false)), where);
        declaredBuckets.put(call, bucket);
        return bucket;
    }

    Expr bind(SyntaxNode node, BindingScope scope) {
        if (++nodeCount > MAX_NODES || ++depth > MAX_DEPTH) {
            throw SqlErrors.syntaxError("The SQL is too large or too deeply nested. Simplify its expressions.");
        }
        Expr bound;
        if (node instanceof SyntaxNode.Constant constant) {
            bound = constant.value();
        } else if (node instanceof SyntaxNode.Name name) {
            bound = bindName(name, scope);
        } else if (node instanceof SyntaxNode.Operation operation) {
            bound = bindOperation(operation, scope);
        } else if (node instanceof SyntaxNode.Call call) {
            bound = bindCall(call, scope);
        } else if (node instanceof SyntaxNode.Interval) {
            throw SqlErrors.semanticError(
                    "A length of time must be added to or subtracted from a time, as in now() - 1 hour.");
        } else {
            throw SqlErrors.semanticError("* is allowed only on its own in the select list, or in count(*).");
        }
        depth--;
        return bound;
    }

    Optional<SelectListItem> findByAlias(String name) {
        return statement.items().stream()
                .filter(item -> item.aliased() && item.name().equals(name))
                .findFirst();
    }

    void checkQualifier(String table) {
        if (!table.isEmpty() && !table.equals(statement.tableAlias()) && !table.equalsIgnoreCase(statement.table())) {
            throw SqlErrors.semanticError(
                    "'" + table + "' is not the queried table, which is '" + statement.table() + "'.");
        }
    }

    private Expr bindName(SyntaxNode.Name name, BindingScope scope) {
        checkQualifier(name.table());
        Expr column = columns.get(name.name());
        // In a grouped query, a column that is not a key has no single value, so an alias of the same name wins.
        boolean usable = column != null
                && (scope.grouping() == null
                        || scope.grouping().keys().contains(column)
                        || (scope.grouping().keys().isEmpty()
                                && !scope.grouping().hasAggregates()));
        if (!usable && scope.allowsAliases() && name.table().isEmpty()) {
            Optional<SelectListItem> item = findByAlias(name.name());
            if (item.isPresent()) {
                return bind(item.get().value(), new BindingScope(scope.clause(), scope.grouping(), false));
            }
        }
        return column != null ? column : bindUnknownName(name.name(), scope);
    }

    private Expr bindUnknownName(String name, BindingScope scope) {
        if (name.equals("current_timestamp") || name.equals("current_date")) {
            return bind(new SyntaxNode.Call(name.substring("current_".length()), false, List.of()), scope);
        }
        for (String spelling : IdentifierRules.columnsNamedBy(name)) {
            Expr column = columns.get(spelling);
            if (column != null) {
                return column;
            }
        }
        if (mayBecomeCompanion(name)) {
            // A site that has the column fills it, even if this node has yet to hear of it.
            return new Expr.Ref(name, ColumnType.TEXT);
        }
        List<String> known = new ArrayList<>(columns.keySet());
        statement.items().stream()
                .filter(item -> item.aliased() && scope.allowsAliases())
                .forEach(item -> known.add(item.name()));
        throw SqlErrors.semanticError("Table '" + statement.table() + "' has no column " + SqlErrors.quote(name) + "."
                + SpellingSuggester.hint(name, known) + " 'get columns' lists them, and text goes in single quotes.");
    }

    /** Whether a name is the one under which the odd values of some column would be kept. */
    private boolean mayBecomeCompanion(String name) {
        return schema.columns().stream()
                .anyMatch(column -> !Column.SYSTEM.contains(column)
                        && name.equals(column.name() + TableProperties.COMPANION_SUFFIX));
    }

    private Expr bindOperation(SyntaxNode.Operation operation, BindingScope scope) {
        List<SyntaxNode> operands = operation.operands();
        if (operation.op() == Op.ADD || operation.op() == Op.SUBTRACT) {
            Optional<SyntaxNode.Interval> interval = asInterval(operands.get(1));
            if (interval.isPresent()) {
                long count = interval.get().count() * (operation.op() == Op.ADD ? 1 : -1);
                return timeFunctions.shift(
                        bind(operands.get(0), scope), count, interval.get().unit());
            }
        }
        return operators.resolve(operation.op(), bindAll(operands, scope));
    }

    private Optional<SyntaxNode.Interval> asInterval(SyntaxNode node) {
        if (node instanceof SyntaxNode.Name name && !columns.containsKey(name.name())) {
            return TimeIntervals.tryParse(name.name());
        }
        return node instanceof SyntaxNode.Interval interval ? Optional.of(interval) : Optional.empty();
    }

    private List<Expr> bindAll(List<SyntaxNode> operands, BindingScope scope) {
        List<Expr> bound = new ArrayList<>(operands.size());
        for (SyntaxNode operand : operands) {
            bound.add(bind(operand, scope));
        }
        return bound;
    }

    private Expr bindCall(SyntaxNode.Call call, BindingScope scope) {
        if (call.distinct() && !call.name().equals("count")) {
            throw SqlErrors.semanticError("DISTINCT is supported in count() only, not in " + call.name() + "().");
        }
        Aggregate.Kind kind = GroupingColumns.AGGREGATE_FUNCTIONS.get(call.name());
        if (kind != null) {
            return bindAggregate(call.distinct() ? Aggregate.Kind.COUNT_DISTINCT : kind, call, scope);
        }
        Op op = OperatorResolver.SCALAR_FUNCTIONS.get(call.name());
        if (op != null) {
            int max = op == Op.COALESCE ? Integer.MAX_VALUE : op == Op.ROUND ? 2 : 1;
            return operators.resolve(op, bindAll(requireArguments(call, 1, max), scope));
        }
        return switch (call.name()) {
            case "range" ->
                operators.resolve(
                        Op.SUBTRACT,
                        List.of(
                                bindAggregate(Aggregate.Kind.MAX, call, scope),
                                bindAggregate(Aggregate.Kind.MIN, call, scope)));
            case "nullif" -> {
                List<SyntaxNode> pair = requireArguments(call, 2, 2);
                yield bind(
                        SyntaxNode.operation(
                                Op.CASE, new SyntaxNode.Operation(Op.EQUAL, pair), SyntaxNode.NULL, pair.get(0)),
                        scope);
            }
            case "now" -> timeFunctions.timestamp(bindAll(requireArguments(call, 0, 0), scope));
            case "timestamp", "datetime" -> timeFunctions.timestamp(bindAll(requireArguments(call, 0, 8), scope));
            case "date" ->
                timeFunctions.startOf(
                        timeFunctions.timestamp(bindAll(requireArguments(call, 0, 8), scope)), ChronoUnit.DAYS);
            case "period" -> bindPeriod(call, scope);
            case "increments" -> bindIncrements(call);
            default -> throw unknownFunction(call.name());
        };
    }

    private Expr bindIncrements(SyntaxNode.Call call) {
        Expr bucket = declaredBuckets.get(call);
        if (bucket == null) {
            throw SqlErrors.semanticError("increments() must be an entry of the select list or of GROUP BY.");
        }
        return bucket;
    }

    private Expr bindAggregate(Aggregate.Kind kind, SyntaxNode.Call call, BindingScope scope) {
        GroupingColumns grouping = scope.grouping();
        if (grouping == null) {
            throw SqlErrors.semanticError(call.name() + "() is not allowed in " + scope.clause()
                    + ". An aggregate belongs in the select list, HAVING or ORDER BY.");
        }
        SyntaxNode parsedArgument = requireArguments(call, 1, 1).get(0);
        Expr argument = kind == Aggregate.Kind.COUNT && parsedArgument instanceof SyntaxNode.Star
                ? SqlLiterals.integer(1)
                : bind(parsedArgument, new BindingScope("another aggregate", null, false));
        return grouping.addAggregate(
                switch (kind) {
                    case COUNT, COUNT_DISTINCT -> new Aggregate(kind, argument, null);
                    case SUM, AVG ->
                        new Aggregate(kind, TypeCoercion.asExactNumber(argument, call.name() + "()"), null);
                    case STDDEV -> new Aggregate(kind, TypeCoercion.asNumber(argument, call.name() + "()"), null);
                    case MIN, MAX, LOWER_BOUND, UPPER_BOUND ->
                        new Aggregate(
                                kind, argument.type().numeric() ? TypeCoercion.asNumber(argument, "") : argument, null);
                    case FUNCTION -> throw unknownFunction(call.name());
                    case FIRST, LAST -> new Aggregate(kind, argument, timeColumn(call.name()));
                });
    }

    private Expr timeColumn(String function) {
        String name = context.timeColumn(source);
        Column column = schema.find(name)
                .orElseThrow(() -> SqlErrors.semanticError(function + "() orders rows by a time column, which table '"
                        + statement.table() + "' lacks. Use ORDER BY with LIMIT 1."));
        if (column.type() != ColumnType.TIMESTAMP) {
            throw SqlErrors.semanticError(function + "() orders rows by the time column " + SqlErrors.quote(name)
                    + ", which is read as text because sites or replicas gave it different types."
                    + " Use ORDER BY with LIMIT 1.");
        }
        return Expr.column(column);
    }

    private Expr bindPeriod(SyntaxNode.Call call, BindingScope scope) {
        if (!scope.clause().equals("WHERE")
                || call.arguments().size() < 4
                || call.arguments().size() > 5) {
            throw SqlErrors.semanticError(
                    "period() belongs in WHERE, as period(unit, number, time, column[, and filter]).");
        }
        if (++periodCount > MAX_PERIODS) {
            throw SqlErrors.semanticError("A statement may use period() " + MAX_PERIODS + " times at most.");
        }
        List<Expr> rest = bindAll(call.arguments().subList(2, call.arguments().size()), scope);
        Expr filter = rest.size() == 3 ? TypeCoercion.asCondition(rest.get(2), "The filter of period()") : null;
        return timeFunctions.period(TimeIntervals.fromArguments(call), rest.get(0), rest.get(1), filter);
    }

    private static List<SyntaxNode> requireArguments(SyntaxNode.Call call, int min, int max) {
        int given = call.arguments().size();
        if (given < min || given > max) {
            String wanted = min == max ? "" + min : given < min ? "at least " + min : "at most " + max;
            throw SqlErrors.semanticError(call.name() + "() takes " + wanted + " argument(s), not " + given + ".");
        }
        return call.arguments();
    }

    private static TarnException unknownFunction(String name) {
        List<String> known = Stream.of(
                        GroupingColumns.AGGREGATE_FUNCTIONS.keySet(),
                        OperatorResolver.SCALAR_FUNCTIONS.keySet(),
                        OTHER_FUNCTIONS)
                .flatMap(Collection::stream)
                .sorted()
                .toList();
        return SqlErrors.semanticError("There is no function " + SqlErrors.quote(name) + "."
                + SpellingSuggester.hint(name, known) + " The functions are " + String.join(", ", known) + ".");
    }
}
