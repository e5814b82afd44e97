package tarn.query.engine.change.site;

import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tarn.api.change.TableChange;
import tarn.api.change.TableChanges;
import tarn.api.query.Expr;
import tarn.query.engine.task.QualifiedTableName;

/** Lets the materialized views refuse a change to this cluster's rows. */
public interface ChangeGuard {
    /**
     * Called for an UPDATE or a DELETE in every cluster, before any of them commits it. A failure refuses it.
     *
     * @param condition the part of WHERE that the table's scan has tested. It is TRUE without a WHERE, and null if later steps test all of it.
     * @return notices for the reply
     */
    List<String> check(QualifiedTableName table, TableChange change, @Nullable Expr condition);

    /** Runs the commit of a change to rows or to a schema, or refuses it. */
    TableChanges.ChangeOutcome guard(
            QualifiedTableName table, TableChange change, Supplier<TableChanges.ChangeOutcome> commit);
}
