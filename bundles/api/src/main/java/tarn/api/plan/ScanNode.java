package tarn.api.plan;

import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.ViewStates;

/**
 * Runs a fragment on every site that holds a table. Sorted rows are merged in order and a limit holds for all sites
 * together. Partial groups are passed on as they come.
 *
 * @param fragment reads the table's columns by their own names
 * @param columns the ids of the fragment's result
 */
public record ScanNode(TableSource source, Fragment fragment, List<Expr.Ref> columns) implements PlanNode {
    /**
     * A table. If it is the statement's main one, the tables of the option {@code include} are read with it.
     *
     * @param view if not null, the fragment reads these partial groups in place of the table's rows
     */
    public record TableSource(
            String dbms,
            String table,
            boolean main,
            @Nullable ViewStates view) {
        public TableSource(String dbms, String table, boolean main) {
            this(dbms, table, main, null);
        }
    }

    @Override
    public List<PlanNode> inputs() {
        return List.of();
    }

    @Override
    public ScanNode withInputs(List<PlanNode> replaced) {
        return this;
    }

    @Override
    public ScanNode mapExpressions(UnaryOperator<Expr> change) {
        return new ScanNode(source, fragment.mapExpressions(change), columns);
    }
}
