package tarn.query.engine.change.site;

import java.util.function.Supplier;
import tarn.api.change.TableChange;
import tarn.api.change.TableChanges;
import tarn.query.engine.task.QualifiedTableName;

/** Lets the materialized views refuse a change to this cluster's rows. */
public interface ChangeGuard {
    /** Called for an UPDATE or a DELETE in every cluster, before any of them commits it. A failure refuses it. */
    default void check(QualifiedTableName table, TableChange change) {}

    /** Runs the commit of a change to rows or to a schema, or refuses it. */
    default TableChanges.ChangeOutcome guard(
            QualifiedTableName table, TableChange change, Supplier<TableChanges.ChangeOutcome> commit) {
        return commit.get();
    }
}
