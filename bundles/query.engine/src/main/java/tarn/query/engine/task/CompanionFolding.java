package tarn.query.engine.task;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Schema;
import tarn.api.data.TableProperties;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.Op;
import tarn.columns.expression.ExpressionEvaluator;

/**
 * Reads a column that is text at some site as one table of text would hold it: with the values of its companion in it,
 * and with that companion empty. Each site folds its own companions, whose names may differ from those of other sites.
 */
public final class CompanionFolding {
    private CompanionFolding() {}

    /**
     * The columns of the sites' merged schema that are folded, and that a fragment reads or whose companion it reads.
     */
    public static Set<String> foldedColumns(Schema merged, Fragment fragment) {
        Set<String> folded = new HashSet<>();
        merged.properties().companions().forEach((column, companion) -> {
            if (isText(merged, column)
                    && ExpressionEvaluator.referencedColumns(fragment).stream()
                            .anyMatch(read ->
                                    read.name().equals(column) || read.name().equals(companion))) {
                folded.add(column);
            }
        });
        return folded;
    }

    /** Folds the columns that the sender named, and any others that are read or stored as text here. */
    public static Fragment fold(Fragment fragment, Set<String> foldedColumns, Schema stored) {
        Map<String, String> companions = new HashMap<>(stored.properties().companions());
        if (companions.isEmpty()) {
            return fragment;
        }
        Set<String> folded = new HashSet<>(foldedColumns);
        for (Expr.Ref read : ExpressionEvaluator.referencedColumns(fragment)) {
            if (read.type().text()) {
                folded.add(read.name());
            }
        }
        companions.keySet().removeIf(column -> !folded.contains(column) && !isText(stored, column));
        companions.values().removeIf(companion -> stored.find(companion).isEmpty());
        return fragment.mapExpressions(expr -> expr.replaceColumns(column -> fold(column, companions)));
    }

    /** Quoted numbers are aggregated as floats, which would lose the words of a companion and round large integers. */
    public static Schema withExactText(Schema merged) {
        TableProperties properties = merged.properties();
        Predicate<Column> inexact = column -> column.type() == ColumnType.NUMERIC_TEXT
                && (properties.companionOf(column.name()).isPresent() || properties.hasLargeIntegers(column.name()));
        if (merged.columns().stream().noneMatch(inexact)) {
            return merged;
        }
        List<Column> columns = new ArrayList<>(merged.columns());
        columns.replaceAll(column -> inexact.test(column) ? new Column(column.name(), ColumnType.TEXT) : column);
        return new Schema(columns, properties);
    }

    private static Expr fold(Expr.Ref column, Map<String, String> companions) {
        String companion = companions.get(column.name());
        if (companion != null) {
            return new Expr.Call(Op.COALESCE, column.type(), List.of(column, new Expr.Ref(companion, column.type())));
        }
        return companions.containsValue(column.name()) ? new Expr.Literal(column.type(), null) : column;
    }

    private static boolean isText(Schema schema, String column) {
        return schema.find(column).map(Column::type).filter(ColumnType::text).isPresent();
    }
}
