package tarn.databases.health;

import java.util.ArrayList;
import java.util.List;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import tarn.api.error.TarnException;
import tarn.api.node.Activity;
import tarn.api.store.Database;
import tarn.api.store.DatabaseCatalog;

/** Reports the connected databases whose stores do not answer, as when their server is away. */
@Component(immediate = true, service = Activity.class)
public final class StoreHealthCheck implements Activity {
    private final DatabaseCatalog databaseCatalog;

    @Activate
    public StoreHealthCheck(@Reference DatabaseCatalog databaseCatalog) {
        this.databaseCatalog = databaseCatalog;
    }

    @Override
    public List<State> states() {
        return List.of();
    }

    @Override
    public List<String> problems() {
        List<String> problems = new ArrayList<>();
        for (Database database : databaseCatalog.connected()) {
            try {
                // One look-up in an index, which no store answers from memory.
                databaseCatalog.lastSequence(database.name());
            } catch (TarnException failure) {
                if (databaseCatalog.connected().contains(database)) {
                    problems.add("Database '" + database.name() + "' cannot be used. " + failure.getMessage());
                }
            }
        }
        return problems;
    }
}
