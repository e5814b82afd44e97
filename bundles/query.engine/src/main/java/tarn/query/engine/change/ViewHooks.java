package tarn.query.engine.change;

import java.util.Optional;
import tarn.api.sql.ChangeStatement;
import tarn.api.sql.QueryPlan;
import tarn.query.engine.change.site.ChangeGuard;
import tarn.query.engine.exec.StatementContext;

/** The part that materialized views take in statements. */
public interface ViewHooks extends ChangeGuard {
    /** Sees every statement first. Returns the reply if it has carried the statement out. */
    Optional<QueryPlan> run(ChangeStatement statement, StatementContext context, SchemaChanger schemas);
}
