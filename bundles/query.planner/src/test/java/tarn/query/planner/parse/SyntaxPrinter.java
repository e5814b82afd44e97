package tarn.query.planner.parse;

import java.lang.reflect.RecordComponent;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tarn.api.query.Fragment;
import tarn.api.sql.QueryPlan;
import tarn.query.planner.syntax.QuerySyntax;
import tarn.query.planner.syntax.RelationSyntax;
import tarn.query.planner.syntax.SyntaxNode;

/** Prints syntax trees in a short form that shows how they are grouped. */
final class SyntaxPrinter {
    private SyntaxPrinter() {}

    static String print(@Nullable Object node) {
        if (node instanceof SyntaxNode.Name name) {
            return name.table().isEmpty() ? name.name() : name.table() + "." + name.name();
        }
        if (node instanceof SyntaxNode.Constant constant) {
            Object value = constant.value().value();
            return value instanceof String ? "'" + value + "'" : String.valueOf(value);
        }
        if (node instanceof SyntaxNode.Operation operation) {
            return operation.op().name().toLowerCase(Locale.ROOT) + "(" + join(operation.operands()) + ")";
        }
        if (node instanceof SyntaxNode.Call call
                && call.equals(new SyntaxNode.Call(call.name(), false, call.arguments()))) {
            return call.name() + "(" + join(call.arguments()) + ")";
        }
        if (node instanceof SyntaxNode.Exists exists) {
            return "exists" + print(exists.query());
        }
        if (node instanceof QuerySyntax.SelectItem item) {
            return print(item.value())
                    + (item.aliased() ? " as " + item.name() : "")
                    + (item.casts().isEmpty() ? "" : print(item.casts()));
        }
        if (node instanceof QueryPlan.ColumnCast cast) {
            return cast.name() + (cast.argument().isEmpty() ? "" : "(" + cast.argument() + ")");
        }
        if (node instanceof RelationSyntax.NamedRelation table
                && table.dbms().isEmpty()
                && table.alias().name().isEmpty()) {
            return table.name();
        }
        if (node instanceof QuerySyntax query && query.equals(QueryConverter.queryOf(query.body()))) {
            return print(query.body());
        }
        if (node instanceof List<?> list) {
            return "[" + join(list) + "]";
        }
        return node instanceof Record fields ? printRecord(fields) : String.valueOf(node);
    }

    private static String join(List<?> nodes) {
        return nodes.stream().map(SyntaxPrinter::print).collect(Collectors.joining(", "));
    }

    /** Leaves out the fields that have their default values. A flag that is set is shown by its name. */
    private static String printRecord(Record node) {
        StringJoiner text = new StringJoiner(" ", "{", "}");
        for (RecordComponent field : node.getClass().getRecordComponents()) {
            Object value;
            try {
                value = field.getAccessor().invoke(node);
            } catch (ReflectiveOperationException unreadable) {
                throw new LinkageError(field.toString(), unreadable);
            }
            if (Boolean.TRUE.equals(value)) {
                text.add(field.getName());
            } else if (value != null
                    && !List.of(false, "", List.of(), 0L, Fragment.Select.ALL, RelationSyntax.RelationAlias.NONE)
                            .contains(value)) {
                text.add(field.getName() + "=" + print(value));
            }
        }
        return text.toString();
    }
}
