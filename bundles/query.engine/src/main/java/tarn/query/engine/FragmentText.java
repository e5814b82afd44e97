package tarn.query.engine;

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

/** A fragment as SQL-like text, for people. */
final class FragmentText {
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
    private final int longest;

    private FragmentText(int longest) {
        this.longest = longest;
    }

    /** Stops soon after the longest length. */
    static String of(Fragment fragment, String source, int longest) {
        FragmentText printer = new FragmentText(longest);
        if (fragment.shape() instanceof Fragment.Select select) {
            printer.list(select.outputs(), ", ", printer::expression);
            printer.source(source, fragment.filter());
            printer.text.append(select.order().isEmpty() ? "" : " order by ");
            printer.list(
                    select.order(),
                    ", ",
                    sort -> printer.text.append(sort.column() + 1).append(sort.descending() ? " desc" : ""));
            printer.text.append(select.limit() == Fragment.Select.ALL ? "" : " limit " + select.limit());
        } else if (fragment.shape() instanceof Fragment.Group group) {
            printer.list(group.keys(), ", ", printer::expression);
            printer.text.append(group.keys().isEmpty() || group.aggregates().isEmpty() ? "" : ", ");
            printer.list(group.aggregates(), ", ", one -> printer.call(one.kind(), List.of(one.argument())));
            printer.source(source, fragment.filter());
            printer.text.append(group.keys().isEmpty() ? "" : " group by ");
            printer.list(group.keys(), ", ", printer::expression);
        }
        return printer.text.toString();
    }

    private void source(String source, @Nullable Expr filter) {
        text.append(" from ").append(source);
        if (filter != null) {
            text.append(" where ");
            expression(filter);
        }
    }

    private <T> void list(List<T> items, String between, Consumer<T> print) {
        for (int i = 0; i < items.size() && text.length() <= longest; i++) {
            text.append(i == 0 ? "" : between);
            print.accept(items.get(i));
        }
    }

    private void expression(Expr expr) {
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
            expression(bucket.time());
            text.append(", ").append(bucket.zone().getId()).append(')');
        } else if (expr instanceof Expr.Call call) {
            String operator = INFIX.get(call.op());
            if (operator == null) {
                call(call.op(), call.arguments());
            } else {
                text.append('(');
                list(call.arguments(), operator, this::expression);
                text.append(')');
            }
        }
    }

    private void call(Enum<?> function, List<Expr> arguments) {
        text.append(function.name().toLowerCase(Locale.ROOT)).append('(');
        list(arguments, ", ", this::expression);
        text.append(')');
    }
}
