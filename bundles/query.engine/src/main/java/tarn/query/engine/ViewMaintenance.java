package tarn.query.engine;

import java.time.Duration;
import java.util.List;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import tarn.api.change.ExpiryGuard;
import tarn.api.data.Rows;
import tarn.api.data.Schema;
import tarn.api.query.MaterializedView;
import tarn.api.query.ViewInspector;
import tarn.api.store.DatabaseCatalog;
import tarn.api.store.DropRecord;
import tarn.api.wiring.Switchboard;
import tarn.kit.Worker;
import tarn.query.engine.view.MaterializedViews;

/** Offers the materialized views to the other bundles, and runs their background work. */
@Component(
        immediate = true,
        service = {ExpiryGuard.class, ViewInspector.class})
public final class ViewMaintenance implements ExpiryGuard, ViewInspector {
    private static final Duration INTERVAL = Duration.ofSeconds(1);

    private final MaterializedViews views;
    private final Worker worker;

    @Activate
    public ViewMaintenance(@Reference QueryEngine engine, @Reference Switchboard switchboard) {
        views = engine.materializedViews();
        worker = new Worker("views", () -> {
            switchboard.awaitStart();
            if (switchboard.provides(DatabaseCatalog.class)) {
                views.maintain();
            }
            return INTERVAL;
        });
        worker.start();
    }

    @Override
    public long limitCutoff(String dbms, String table, long cutoffMicros) {
        return views.limitCutoff(dbms, table, cutoffMicros);
    }

    @Override
    public void guardRemoval(String dbms, String table, DropRecord.PartitionRange range, Runnable removal) {
        views.guardRemoval(dbms, table, range, removal);
    }

    @Override
    public List<String> describeLateRows(String dbms, String table, Rows rows) {
        return views.describeLateRows(dbms, table, rows);
    }

    @Override
    public Schema currentSchema(MaterializedView view) {
        return views.currentSchema(view);
    }

    @Deactivate
    void deactivate() {
        worker.close();
    }
}
