package tarn.query.engine.exec;

import tarn.api.sql.ChangeStatement;
import tarn.api.sql.QueryPlan;
import tarn.query.engine.explain.ExplainResult;

/** Carries out the statements that change rows or tables. */
public interface StatementRunner {
    StatementResult run(ChangeStatement statement, StatementContext context);

    /**
     * What a statement did.
     *
     * @param reply a plan of constant rows
     * @param rows those changed, in all clusters
     */
    record StatementResult(QueryPlan reply, long rows) {
        public static StatementResult message(String text) {
            return new StatementResult(ExplainResult.message(text), 0);
        }
    }
}
