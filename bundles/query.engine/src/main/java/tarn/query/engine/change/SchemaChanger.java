package tarn.query.engine.change;

import java.util.List;
import java.util.function.BiFunction;
import tarn.api.data.ChangeStamp;
import tarn.api.data.Schema;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.query.engine.change.site.ChangeStep;
import tarn.query.engine.exec.StatementContext;
import tarn.query.engine.exec.StatementRunner.StatementResult;
import tarn.query.engine.task.QualifiedTableName;

/** Commits a change of a table's columns or settings in every cluster of a statement's destination. */
public final class SchemaChanger {
    private final ChangeServices services;
    private final ChangeRouter router;

    SchemaChanger(ChangeServices services, ChangeRouter router) {
        this.services = services;
        this.router = router;
    }

    /**
     * Changes a table's schema in every cluster that holds it.
     *
     * @param edit gets the table's schema in all those clusters, and a stamp later than any in it. It is called once,
     *     before anything changes, and may refuse. It is not called if an earlier attempt has made the change somewhere.
     */
    public StatementResult alter(
            StatementContext context, QualifiedTableName table, BiFunction<Schema, ChangeStamp, Schema> edit) {
        return alter(context, table, "", edit);
    }

    /** The same, with a notice for the reply unless that is empty. */
    StatementResult alter(
            StatementContext context,
            QualifiedTableName table,
            String notice,
            BiFunction<Schema, ChangeStamp, Schema> edit) {
        try (DistributedChange change = router.beginAtHolders(context, table)) {
            boolean network =
                    context.options().routing().isNetwork() || change.sites().isEmpty();
            if (!network && change.sites().size() > 1) {
                throw new TarnException(
                        ErrorCode.BAD_OPTION,
                        "ALTER goes to one cluster, or to all with 'destination: network'. Name the nodes of only one.");
            }
            change.lease();
            change.checkReady(false);
            Schema before = change.schema(network);
            boolean repeated = change.sites().stream().anyMatch(SiteChange::isDone);
            Schema after = repeated
                    ? before
                    : edit.apply(
                            before,
                            new ChangeStamp(
                                    before.properties().lastCounter() + 1,
                                    services.topology().memberId()));
            boolean altersColumns = !after.properties().hasSameHistory(before.properties());
            if (altersColumns
                    && !network
                    && services.topology()
                                    .clustersOf(table.dbms(), table.table())
                                    .size()
                            > 1) {
                throw new TarnException(
                        ErrorCode.BAD_OPTION,
                        "Other clusters hold %s too, and a column has one name and type in all of them. Use 'run client () sql …', or the header 'destination: network'."
                                .formatted(table));
            }
            // A site that lacks a new name could not answer queries, so either all get it or none.
            change.checkReady(altersColumns);
            Schema shared = after.withProperties(after.properties().withoutLocalSettings());
            change.run(change.pending(), ChangeStep.COMMIT_SCHEMA, network ? shared : after, List.of());
            if (network && (change.sites().isEmpty() || change.sites().stream().anyMatch(SiteChange::isDone))) {
                // This node's next query must not have to wait for the ledger.
                services.topology().declareTable(table.dbms(), table.table(), shared);
            }
            change.checkComplete();
            return notice.isEmpty() ? change.result() : change.resultWith(notice);
        }
    }
}
