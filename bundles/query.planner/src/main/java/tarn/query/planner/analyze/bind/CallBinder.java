package tarn.query.planner.analyze.bind;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;
import tarn.api.plan.GapFillNode;
import tarn.api.plan.HeldValuesNode;
import tarn.api.plan.SortKey;
import tarn.api.query.Aggregate;
import tarn.api.query.Expr;
import tarn.api.query.Interval;
import tarn.api.query.Op;
import tarn.columns.expression.ExpressionEvaluator;
import tarn.query.planner.analyze.scope.ColumnReferences;
import tarn.query.planner.analyze.scope.Field;
import tarn.query.planner.analyze.scope.Relation;
import tarn.query.planner.analyze.scope.Scope;
import tarn.query.planner.analyze.scope.TimeColumns;
import tarn.query.planner.analyze.typing.CallArgument;
import tarn.query.planner.analyze.typing.CallSite;
import tarn.query.planner.analyze.typing.FunctionResolver;
import tarn.query.planner.analyze.typing.OperatorResolver;
import tarn.query.planner.analyze.typing.TypeCoercion;
import tarn.query.planner.syntax.SqlErrors;
import tarn.query.planner.syntax.SqlLiterals;
import tarn.query.planner.syntax.SyntaxNode;
import tarn.query.planner.syntax.WindowSyntax;

/** Binds calls: the planner's own forms, and the functions of the libraries. */
final class CallBinder {
    private static final Map<String, HeldValuesNode.HeldFunction> HELD_FUNCTIONS = Arrays.stream(
                    HeldValuesNode.HeldFunction.values())
            .collect(Collectors.toUnmodifiableMap(
                    function -> function.name().toLowerCase(Locale.ROOT), function -> function));
    private static final List<String> OWN_SCALARS = List.of(
            "now",
            "date",
            "timestamp",
            "datetime",
            "period",
            "increments",
            "time_bucket_gapfill",
            "locf",
            "interpolate",
            "generate_series");
    /** The functions that give a length of time when they are given one. */
    private static final Set<String> UNIT_KEEPING = Set.of(
            "min",
            "max",
            "sum",
            "avg",
            "range",
            "stddev",
            "first",
            "last",
            "median",
            "percentile_cont",
            "percentile_disc",
            "approx_percentile",
            "greatest",
            "least");

    private static final Clause IN_AGGREGATE = Clause.overRows("another aggregate");

    private final Analysis analysis;
    private final ExpressionBinder binder;
    private final TimeColumns timeColumns;

    CallBinder(Analysis analysis, ExpressionBinder binder) {
        this.analysis = analysis;
        this.binder = binder;
        this.timeColumns = new TimeColumns(binder.scope().relation(), analysis.context());
    }

    static List<SyntaxNode> requireArguments(SyntaxNode.Call call, int min, int max) {
        int given = call.arguments().size();
        if (given < min || given > max) {
            throw SqlErrors.semanticError(call.name() + "() " + FunctionResolver.describeCount(given, min, max) + ".");
        }
        return call.arguments();
    }

    Expr bind(SyntaxNode.Call call, Clause clause) {
        String name = call.name();
        if (HELD_FUNCTIONS.containsKey(name)) {
            return bindHeldValue(HELD_FUNCTIONS.get(name), call, clause);
        }
        boolean windowOnly = WindowBinder.FUNCTIONS.containsKey(name);
        boolean own = windowOnly || OWN_SCALARS.contains(name);
        if (!own && !analysis.functions().exists(name)) {
            throw analysis.functions()
                    .unknown(
                            name,
                            Stream.of(OWN_SCALARS, HELD_FUNCTIONS.keySet(), WindowBinder.FUNCTIONS.keySet())
                                    .flatMap(Collection::stream)
                                    .sorted()
                                    .toList());
        }
        if (!own && analysis.functions().isAggregate(name)) {
            return bindAggregate(call, clause);
        }
        refuse(call.distinct(), call, "DISTINCT, because it is not an aggregate");
        refuse(call.filter() != null, call, "FILTER, because it is not an aggregate");
        refuse(!call.order().isEmpty(), call, "ORDER BY inside its parentheses");
        if (windowOnly) {
            return binder.windows().bindFunction(call, clause);
        }
        refuse(call.window() != null, call, "OVER, because it is neither an aggregate nor a window function");
        return switch (name) {
            case "locf" -> bindFill(GapFillNode.FillMethod.LOCF, call, clause);
            case "interpolate" -> bindFill(GapFillNode.FillMethod.INTERPOLATE, call, clause);
            default -> own ? binder.timeFunctions().bind(call, clause) : bindScalar(call, clause);
        };
    }

    private static void refuse(boolean written, SyntaxNode.Call call, String what) {
        if (written) {
            throw SqlErrors.semanticError(call.name() + "() takes no " + what + ".");
        }
    }

    private List<CallArgument> bindArguments(SyntaxNode.Call call, Clause clause) {
        List<CallArgument> arguments = new ArrayList<>();
        for (SyntaxNode argument : call.arguments()) {
            arguments.add(binder.bindArgument(argument, clause));
        }
        return arguments;
    }

    private Expr bindScalar(SyntaxNode.Call call, Clause clause) {
        List<CallArgument> arguments = bindArguments(call, clause);
        if (call.name().equals("timezone")
                && arguments.size() == 2
                && operandOfTimestamp(call.arguments().get(1)) instanceof SyntaxNode.Constant text
                && TypeCoercion.spellsTime(text.value())) {
            // In TIMESTAMP '…' AT TIME ZONE, the text is on that zone's clock and not on the query's.
            arguments.set(1, CallArgument.of(text.value()));
        }
        if ((call.name().equals("extract") || call.name().equals("date_part")) && arguments.size() == 2) {
            Expr from = arguments.get(1).value();
            Optional<String> field = TypeCoercion.literalText(arguments.get(0).value());
            if (field.isPresent()
                    && (analysis.columns().isDuration(from) || arguments.get(1).interval() != null)) {
                return analysis.times().extract(field.get(), from);
            }
        }
        return callLibrary(call, arguments, new Site(call, clause, List.of(), null));
    }

    /** What {@code TIMESTAMP x} or {@code x::timestamp} converts. Any other node is returned as it is. */
    private static SyntaxNode operandOfTimestamp(SyntaxNode node) {
        if (node instanceof SyntaxNode.Call call
                && call.name().equals("timestamp")
                && call.arguments().size() == 1) {
            return call.arguments().get(0);
        }
        return node instanceof SyntaxNode.Cast cast && cast.type().name().equals("timestamp") ? cast.value() : node;
    }

    private Expr callLibrary(SyntaxNode.Call call, List<CallArgument> arguments, CallSite site) {
        Expr result = analysis.functions().call(call.name(), arguments, site);
        if (UNIT_KEEPING.contains(call.name())) {
            arguments.forEach(argument -> analysis.columns().inheritUnit(argument.value(), result));
            site.order().forEach(key -> analysis.columns().inheritUnit(key.value(), result));
        }
        return result;
    }

    private Expr bindAggregate(SyntaxNode.Call call, Clause clause) {
        Clause inner = call.window() == null ? IN_AGGREGATE : WindowBinder.inside(call, clause);
        boolean countsRows = call.name().equals("count")
                && !call.distinct()
                && call.arguments().size() == 1
                && call.arguments().get(0) instanceof SyntaxNode.Star star
                && star.table().isEmpty();
        List<CallArgument> arguments =
                countsRows ? List.of(CallArgument.of(SqlLiterals.integer(1))) : bindArguments(call, inner);
        List<SortKey> order = binder.bindOrder(call.order(), inner);
        List<Expr> values = arguments.stream().map(CallArgument::value).toList();
        if (call.distinct() && !order.stream().allMatch(key -> values.contains(key.value()))) {
            throw SqlErrors.semanticError(
                    "With DISTINCT, the ORDER BY of " + call.name() + "() can use only its arguments.");
        }
        return callLibrary(call, arguments, new Site(call, clause, order, bindFilter(call, inner)));
    }

    private @Nullable Expr bindFilter(SyntaxNode.Call call, Clause clause) {
        return call.filter() == null
                ? null
                : analysis.coercion().asCondition(binder.bind(call.filter(), clause), "FILTER");
    }

    /** Aggregates skip nulls, so FILTER needs nothing of them. */
    private static Expr nullUnless(@Nullable Expr filter, Expr value) {
        return filter == null
                ? value
                : new Expr.Call(Op.CASE, value.type(), List.of(filter, value, new Expr.Literal(value.type(), null)));
    }

    private Expr bindHeldValue(HeldValuesNode.HeldFunction function, SyntaxNode.Call call, Clause clause) {
        refuse(
                call.window() != null,
                call,
                "OVER. Group by a time bucket in a subquery, and put the window outside it");
        refuse(
                call.distinct() || !call.order().isEmpty(),
                call,
                "DISTINCT or ORDER BY. It goes by the time of each reading");
        clause.require(Clause.Stage.GROUPS, call.name());
        requireArguments(call, 1, 2);
        List<CallArgument> arguments = bindArguments(call, IN_AGGREGATE);
        String usedBy = call.name() + "()";
        Expr value = arguments.get(0).value();
        boolean duration = function == HeldValuesNode.HeldFunction.DURATION;
        Expr reading = duration
                ? analysis.coercion().asCondition(value, usedBy)
                : analysis.coercion().asNumber(value, usedBy);
        long maxHold = Long.MAX_VALUE;
        if (arguments.size() == 2) {
            Interval limit = analysis.functions().asInterval(arguments.get(1), "The longest hold of " + usedBy);
            if (limit.months() != 0 || limit.micros() <= 0) {
                throw SqlErrors.semanticError(
                        "The longest hold of " + usedBy + " must be more than zero, and in weeks or smaller units.");
            }
            maxHold = limit.micros();
        }
        Expr filter = bindFilter(call, IN_AGGREGATE);
        Expr failedPoll =
                failedPoll(value).map(failed -> nullUnless(filter, failed)).orElse(null);
        Expr column = binder.grouping()
                .addHeldValue(
                        new HeldValuesNode.HeldValue(function, nullUnless(filter, reading), maxHold, failedPoll),
                        () -> timeColumns.find(
                                call.name(), List.of(value), binder.grouping().bucketedTimes()));
        return duration ? analysis.columns().markDuration(column) : column;
    }

    /** True where a column of a value is null, and its {@code <name>_quality} or {@code quality} is other than good. */
    private Optional<Expr> failedPoll(Expr value) {
        Relation relation = binder.scope().relation();
        Set<Expr.Ref> read = ExpressionEvaluator.referencedColumns(value);
        OperatorResolver operators = analysis.operators();
        List<Expr> failures = new ArrayList<>();
        for (Field field : relation.fields()) {
            List<Expr> qualities = Stream.of(field.name() + "_quality", "quality")
                    .filter(name -> read.contains(field.value()))
                    .flatMap(name -> relation.find(field.relation(), name).stream())
                    .map(Field::value)
                    .filter(quality -> quality.type() == ColumnType.TEXT)
                    .toList();
            if (!qualities.isEmpty()) {
                Expr quality = operators.resolve(Op.LOWER, operators.resolve(Op.COALESCE, qualities));
                failures.add(Expr.test(
                        Op.AND,
                        Expr.test(Op.IS_NULL, field.value()),
                        Expr.test(Op.NOT_EQUAL, quality, SqlLiterals.text("good"))));
            }
        }
        return failures.stream().reduce((one, other) -> Expr.test(Op.OR, one, other));
    }

    private Expr bindFill(GapFillNode.FillMethod method, SyntaxNode.Call call, Clause clause) {
        clause.require(Clause.Stage.FILLED, call.name());
        String usedBy = call.name() + "()";
        Expr value = binder.bind(
                requireArguments(call, 1, 1).get(0), new Clause(usedBy, Clause.Stage.GROUPS, clause.aliases()));
        Expr filled = method == GapFillNode.FillMethod.LOCF
                ? value
                : TypeCoercion.convert(analysis.coercion().asNumber(value, usedBy), ColumnType.FLOAT);
        return analysis.columns().inheritUnit(value, binder.grouping().addFill(method, filled));
    }

    /** As in standard SQL, an aggregate that reads only an outer query's columns is one of that query. */
    private Scope.AggregateSink sinkFor(Aggregate aggregate, String function, Clause clause) {
        Scope own = binder.scope();
        if (own.outer() != null && !reads(aggregate, own)) {
            for (Scope outer = own.outer(); outer != null; outer = outer.outer()) {
                if (reads(aggregate, outer) && aggregate.inputs().stream().noneMatch(binder.subqueries()::occurIn)) {
                    return Optional.ofNullable(outer.aggregates())
                            .orElseThrow(
                                    () -> SqlErrors.semanticError(
                                            function
                                                    + "() reads only the outer query's columns, so its subquery belongs in that query's select list, HAVING or ORDER BY."));
                }
            }
        }
        clause.require(Clause.Stage.GROUPS, function);
        return binder.grouping();
    }

    private static boolean reads(Aggregate aggregate, Scope scope) {
        Set<Expr.Ref> columns = new HashSet<>(scope.relation().plan().columns());
        return aggregate.inputs().stream().anyMatch(input -> ColumnReferences.readsAny(input, columns));
    }

    /** One call of a library's function. */
    private final class Site implements CallSite {
        private final SyntaxNode.Call call;
        private final Clause clause;
        private final List<SortKey> order;
        private final @Nullable Expr filter;

        Site(SyntaxNode.Call call, Clause clause, List<SortKey> order, @Nullable Expr filter) {
            this.call = call;
            this.clause = clause;
            this.order = order;
            this.filter = filter;
        }

        @Override
        public List<SortKey> order() {
            return order;
        }

        @Override
        public boolean withinGroup() {
            return call.withinGroup();
        }

        @Override
        public Expr timeColumn(String function, List<Expr> arguments) {
            return timeColumns.find(function, arguments, List.of());
        }

        @Override
        public Expr aggregate(String function, Aggregate aggregate) {
            List<Expr> inputs = new ArrayList<>(aggregate.inputs());
            inputs.set(0, nullUnless(filter, aggregate.argument()));
            Expr time = aggregate.order();
            if (time != null) {
                // A window over groups has no rows of FROM left to take an arrival from.
                boolean overGroups = call.window() != null
                        && (binder.grouping().hasAggregates()
                                || binder.grouping().keys().size()
                                        > binder.scope().relation().extensions().size());
                List<Expr> arrival = overGroups
                        ? Aggregate.ARRIVAL.stream()
                                .<Expr>map(column -> new Expr.Literal(column.type(), null))
                                .toList()
                        : timeColumns.arrival(time);
                inputs = List.of(inputs.get(0), time, arrival.get(0), arrival.get(1));
            }
            Aggregate.Kind kind = call.distinct() && aggregate.kind() == Aggregate.Kind.COUNT
                    ? Aggregate.Kind.COUNT_DISTINCT
                    : aggregate.kind();
            boolean distinct = call.distinct()
                    && switch (kind) {
                        case SUM, AVG, STDDEV, FUNCTION -> true;
                        default -> false;
                    };
            Aggregate complete = new Aggregate(kind, inputs, aggregate.overload());
            WindowSyntax window = call.window();
            if (window == null) {
                return sinkFor(complete, function, clause).add(complete, distinct);
            }
            refuse(distinct, call, "DISTINCT over a window. Remove the duplicates in a subquery");
            return binder.windows().addAggregate(complete, window, WindowBinder.inside(call, clause));
        }
    }
}
