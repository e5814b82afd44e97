package tarn.query.engine.history;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.Op;
import tarn.columns.time.Timestamps;

/** Formats a fragment as SQL-like text for {@code query explain}. */
final class FragmentFormatter {
    private static final Map<Op, String> INFIX = Map.ofEntries(
            Map.entry(Op.AND, " and "),
            Map.entry(Op.OR, " or "),
            Map.entry(Op.EQUAL, " = "),
            Map.entry(Op.NOT_EQUAL, " <> "),
            Map.entry(Op.LESS, " < "),
            Map.entry(Op.LESS_OR_EQUAL, " <= "),
            Map.entry(Op.GREATER, " > "),
            Map.entry(Op.GREATER_OR_EQUAL, " >= "),
            Map.entry(Op.ADD, " + "),
            Map.entry(Op.SUBTRACT, " - "),
            Map.entry(Op.MULTIPLY, " * "),
            Map.entry(Op.DIVIDE, " / "),
            Map.entry(Op.REMAINDER, " % "),
            Map.entry(Op.CONCAT, " || "));

    private final StringBuilder text = new StringBuilder("select ");
    private final int maxLength;

    private FragmentFormatter(int maxLength) {
        this.maxLength = maxLength;
    }

    /** Stops soon after the text exceeds {@code maxLength}. */
    static String format(Fragment fragment, String source, int maxLength) {
        FragmentFormatter formatter = new FragmentFormatter(maxLength);
        if (fragment.shape() instanceof Fragment.Select select) {
            formatter.appendList(select.outputs(), ", ", formatter::appendExpression);
            formatter.appendFromAndWhere(source, fragment.filter());
            formatter.text.append(select.order().isEmpty() ? "" : " order by ");
            formatter.appendList(
                    select.order(),
                    ", ",
                    sort -> formatter.text.append(sort.column() + 1).append(sort.descending() ? " desc" : ""));
            formatter.text.append(select.limit() == Fragment.Select.ALL ? "" : " limit " + select.limit());
        } else if (fragment.shape() instanceof Fragment.Group group) {
            formatter.appendList(group.keys(), ", ", formatter::appendExpression);
            formatter.text.append(group.keys().isEmpty() || group.aggregates().isEmpty() ? "" : ", ");
            formatter.appendList(
                    group.aggregates(),
                    ", ",
                    aggregate -> formatter.appendCall(aggregate.kind(), List.of(aggregate.argument())));
            formatter.appendFromAndWhere(source, fragment.filter());
            formatter.text.append(group.keys().isEmpty() ? "" : " group by ");
            formatter.appendList(group.keys(), ", ", formatter::appendExpression);
        }
        return formatter.text.toString();
    }

    private void appendFromAndWhere(String source, @Nullable Expr filter) {
        text.append(" from ").append(source);
        if (filter != null) {
            text.append(" where ");
            appendExpression(filter);
        }
    }

    private <T> void appendList(List<T> items, String separator, Consumer<T> print) {
        for (int i = 0; i < items.size() && text.length() <= maxLength; i++) {
            text.append(i == 0 ? "" : separator);
            print.accept(items.get(i));
        }
    }

    private void appendExpression(Expr expr) {
        if (expr instanceof Expr.Ref column) {
            text.append(column.name());
        } else if (expr instanceof Expr.Literal literal) {
            Object value = literal.type() == ColumnType.TIMESTAMP && literal.value() instanceof Long micros
                    ? Timestamps.formatUtc(micros)
                    : literal.value();
            text.append(value instanceof String quoted ? "'" + quoted.replace("'", "''") + "'" : value);
        } else if (expr instanceof Expr.Bucket bucket) {
            text.append("increments(")
                    .append(bucket.unit().name().toLowerCase(Locale.ROOT))
                    .append(", ")
                    .append(bucket.count())
                    .append(", ");
            appendExpression(bucket.time());
            text.append(", ").append(bucket.zone().getId()).append(')');
        } else if (expr instanceof Expr.Call call) {
            String operator = INFIX.get(call.op());
            if (operator == null) {
                appendCall(call.op(), call.arguments());
            } else {
                text.append('(');
                appendList(call.arguments(), operator, this::appendExpression);
                text.append(')');
            }
        }
    }

    private void appendCall(Enum<?> function, List<Expr> arguments) {
        text.append(function.name().toLowerCase(Locale.ROOT)).append('(');
        appendList(arguments, ", ", this::appendExpression);
        text.append(')');
    }
}
