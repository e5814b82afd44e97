package tarn.query.engine.view;

import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import tarn.api.data.ChangeStamp;
import tarn.api.data.Schema;
import tarn.api.data.TableProperties;
import tarn.api.data.TableSettings;
import tarn.api.query.MaterializedView;
import tarn.api.store.DatabaseCatalog;
import tarn.api.store.Write;
import tarn.query.engine.catalog.MaterializedViewCatalog;

/** Brings a database in line with its views: their settings, their retention, and the tables of dropped ones. */
record StateTableMaintenance(MaterializedViewCatalog views, DatabaseCatalog databases, LateRowReporter lateRows) {

    void maintain(String dbms) {
        Set<String> tables = Set.copyOf(databases.tables(dbms));
        Set<String> withViews = views.inLedger().stream()
                .filter(view -> view.dbms().equals(dbms))
                .map(MaterializedView::table)
                .collect(Collectors.toSet());
        if (withViews.isEmpty() && tables.stream().noneMatch(MaterializedView::isStateTable)) {
            return;
        }
        for (String table : tables) {
            TableProperties properties =
                    databases.schema(dbms, table).orElse(Schema.EMPTY).properties();
            // An unknown view may be one that this member has yet to hear of, so only a recorded drop counts.
            for (String id :
                    properties.settings(TableSettings.DROPPED_VIEW_PREFIX).keySet()) {
                if (tables.contains(MaterializedView.stateTable(id))) {
                    databases.dropTable(dbms, MaterializedView.stateTable(id));
                    lateRows.forget(id);
                }
            }
            if (withViews.contains(table)
                    || !properties.settings(TableSettings.VIEW_PREFIX).isEmpty()) {
                views.on(dbms, table)
                        .forEach(view -> maintain(view, tables.contains(MaterializedView.stateTable(view.id()))));
            }
        }
    }

    private void maintain(MaterializedView view, boolean hasStates) {
        // A table that is younger than its view lacks the setting. The least stamp cannot undo any statement.
        set(
                view.dbms(),
                view.table(),
                properties -> properties
                                .setting(TableSettings.VIEW_PREFIX + view.name())
                                .isPresent()
                        ? properties
                        : properties.withSetting(
                                TableSettings.VIEW_PREFIX + view.name(),
                                view.toSetting(),
                                new ChangeStamp(0, 0),
                                true));
        if (hasStates) {
            // Every member uses the same stamp for a revision, so one that lags cannot bring back an earlier retention.
            set(
                    view.dbms(),
                    MaterializedView.stateTable(view.id()),
                    properties -> properties.withSetting(
                            TableSettings.RETENTION,
                            Aggregation.retentionOfStates(view),
                            new ChangeStamp(view.revision(), 0),
                            false));
            lateRows.report(view);
        }
    }

    private void set(String dbms, String table, UnaryOperator<TableProperties> change) {
        databases.schema(dbms, table).ifPresent(stored -> {
            TableProperties wanted = change.apply(stored.properties());
            if (!wanted.equals(stored.properties())) {
                databases.write(dbms, List.of(Write.ofProperties(table, wanted)));
            }
        });
    }
}
