package tarn.query.functions.summary;

import static tarn.api.function.Signature.ParameterType.ANY;
import static tarn.api.function.Signature.ParameterType.TIMESTAMP;
import static tarn.api.function.Signature.ParameterType.TIME_COLUMN;

import java.util.List;
import tarn.api.data.ColumnType;
import tarn.api.function.FunctionHelp;
import tarn.api.function.Signature;
import tarn.api.function.SqlFunction;
import tarn.api.query.Aggregate;
import tarn.api.query.Expr;
import tarn.api.query.FunctionMacro;
import tarn.columns.function.DeclaredFunction;

/** The aggregates that are each one {@link Aggregate.Kind}. */
public final class SummaryAggregateMacro extends DeclaredFunction implements FunctionMacro {
    private final Aggregate.Kind kind;

    private SummaryAggregateMacro(Aggregate.Kind kind, String description, String example, Signature... signatures) {
        super(new FunctionHelp("Aggregates", description, example, ""), signatures);
        this.kind = kind;
    }

    public static List<SqlFunction> all() {
        return List.of(
                new SummaryAggregateMacro(
                        Aggregate.Kind.COUNT,
                        "The number of values that are not null. `count(*)` counts rows.",
                        "count(value)",
                        Signature.of("count", ColumnType.INT, ANY.named("value"))),
                new SummaryAggregateMacro(
                        Aggregate.Kind.MIN,
                        "The least value.",
                        "min(value)",
                        Signature.of("min", null, ANY.named("value"))),
                new SummaryAggregateMacro(
                        Aggregate.Kind.MAX,
                        "The greatest value.",
                        "max(value)",
                        Signature.of("max", null, ANY.named("value"))),
                new SummaryAggregateMacro(
                        Aggregate.Kind.SUM,
                        "The sum of the values.",
                        "sum(value)",
                        Signature.of("sum", null, ANY.named("x"))),
                new SummaryAggregateMacro(
                        Aggregate.Kind.AVG,
                        "The mean of the values.",
                        "avg(value)",
                        Signature.of("avg", ColumnType.FLOAT, ANY.named("x"))),
                new SummaryAggregateMacro(
                        Aggregate.Kind.STDDEV,
                        "The standard deviation of a sample.",
                        "stddev(value)",
                        Signature.of("stddev", ColumnType.FLOAT, ANY.named("x")),
                        Signature.of("stddev_samp", ColumnType.FLOAT, ANY.named("x"))),
                byTime(Aggregate.Kind.FIRST, "first", "earliest"),
                byTime(Aggregate.Kind.LAST, "last", "latest"));
    }

    private static SqlFunction byTime(Aggregate.Kind kind, String name, String which) {
        return new SummaryAggregateMacro(
                kind,
                "The " + which + " value that is not null, by the table's time column or by the time given.",
                name + "(value)",
                Signature.of(name, null, ANY.named("value"), TIME_COLUMN.named("time")),
                Signature.of(name, null, ANY.named("value"), TIMESTAMP.named("time")));
    }

    @Override
    public boolean aggregates() {
        return true;
    }

    @Override
    public Expr expand(Signature signature, List<Expr> arguments, MacroContext context) {
        return context.aggregate(new Aggregate(kind, arguments.get(0), arguments.size() > 1 ? arguments.get(1) : null));
    }
}
