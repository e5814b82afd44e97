package tarn.query.planner.analyze.scope;

import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Schema;
import tarn.api.plan.ScanNode;
import tarn.api.query.Expr;
import tarn.api.sql.PlanningContext;
import tarn.columns.expression.ExpressionEvaluator;
import tarn.query.planner.syntax.SqlErrors;

/** Finds the time by which a relation's rows are ordered, for {@code first}, {@code last} and held values. */
public final class TimeColumns {
    private final Relation relation;
    private final PlanningContext context;

    public TimeColumns(Relation relation, PlanningContext context) {
        this.relation = relation;
        this.context = context;
    }

    /**
     * In a join it is the time of the entry that the arguments read, or else of the first entry that has one. A table
     * whose only time is that of arrival comes last.
     *
     * @param bucketed the columns that GROUP BY cuts into buckets. One of them stands in for its entry's time column.
     */
    public Expr find(String function, List<Expr> arguments, List<Expr> bucketed) {
        Field arrival = null;
        for (String entry : entriesByPreference(arguments)) {
            Field time = fieldsOf(entry).stream()
                    .filter(field -> bucketed.contains(field.value()))
                    .findFirst()
                    .or(() -> timeOf(entry))
                    .orElse(null);
            if (time != null && (bucketed.contains(time.value()) || !shows(time, Column.INSERT_TIMESTAMP))) {
                return requireTimestamp(time, function);
            }
            arrival = arrival == null ? time : arrival;
        }
        if (arrival != null) {
            return requireTimestamp(arrival, function);
        }
        throw SqlErrors.semanticError(function + "() orders rows by a time column, which the rows in FROM lack."
                + " Select the table's time column in the subquery or view, or use ORDER BY with LIMIT 1.");
    }

    /** The columns that order rows of equal times, or nulls where the relation does not show them. */
    public List<Expr> arrival(Expr time) {
        List<Field> fields = entriesByPreference(List.of(time)).stream()
                .findFirst()
                .map(this::fieldsOf)
                .orElse(List.of());
        return Stream.of(Column.INSERT_TIMESTAMP, Column.ROW_ID)
                .map(column -> fields.stream()
                        .filter(field -> shows(field, column) && field.value().type() == column.type())
                        .map(Field::value)
                        .findFirst()
                        .orElse(new Expr.Literal(column.type(), null)))
                .toList();
    }

    private Set<String> entriesByPreference(List<Expr> arguments) {
        Set<Expr> read = new HashSet<>();
        arguments.forEach(argument -> read.addAll(ExpressionEvaluator.referencedColumns(argument)));
        Set<String> entries = new LinkedHashSet<>();
        relation.fields().stream()
                .filter(field -> !field.relation().isEmpty() && read.contains(field.value()))
                .forEach(field -> entries.add(field.relation()));
        relation.fields().forEach(field -> entries.add(field.relation()));
        return entries;
    }

    private List<Field> fieldsOf(String entry) {
        return relation.fields().stream()
                .filter(field -> field.relation().equals(entry) && !field.kind().implicit())
                .toList();
    }

    /** A table's time column if the entry shows it, and otherwise the one timestamp that it computes. */
    private Optional<Field> timeOf(String entry) {
        List<Field> fields = fieldsOf(entry);
        Map<ScanNode.TableSource, String> timeColumns = new HashMap<>();
        Optional<Field> stored = fields.stream()
                .filter(field -> field.origin() != null
                        && field.origin().table() != null
                        && field.origin()
                                .column()
                                .equals(timeColumns.computeIfAbsent(
                                        field.origin().table(), context::timeColumn)))
                .min(Comparator.comparing(field -> shows(field, Column.INSERT_TIMESTAMP)));
        List<Field> computed = fields.stream()
                .filter(field -> field.origin() == null
                        && field.kind() != Field.FieldKind.SYSTEM
                        && field.value().type() == ColumnType.TIMESTAMP)
                .toList();
        return stored.or(() -> computed.stream()
                .filter(field -> computed.size() == 1 || field.name().equals(Schema.TIMESTAMP))
                .findFirst());
    }

    private static boolean shows(Field field, Column column) {
        return field.origin() != null && field.origin().column().equals(column.name());
    }

    private static Expr requireTimestamp(Field time, String function) {
        if (time.value().type() != ColumnType.TIMESTAMP) {
            throw SqlErrors.semanticError(function + "() orders rows by the time column " + SqlErrors.quote(time.name())
                    + ", which is read as text because sites or replicas gave it different types."
                    + " Use ORDER BY with LIMIT 1.");
        }
        return time.value();
    }
}
