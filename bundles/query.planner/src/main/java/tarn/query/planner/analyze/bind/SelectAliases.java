package tarn.query.planner.analyze.bind;

import java.util.List;
import java.util.NoSuchElementException;
import tarn.api.query.Expr;

/** The aliases of a select list, which its other clauses may use. */
public interface SelectAliases {
    SelectAliases NONE = new SelectAliases() {
        @Override
        public List<String> aliases() {
            return List.of();
        }

        @Override
        public Expr bindAlias(String alias, ExpressionBinder binder, Clause clause) {
            throw new NoSuchElementException(alias);
        }
    };

    List<String> aliases();

    /** The expression that one of the aliases stands for. */
    Expr bindAlias(String alias, ExpressionBinder binder, Clause clause);
}
