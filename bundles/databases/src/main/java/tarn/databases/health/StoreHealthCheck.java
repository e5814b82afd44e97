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

/** Reports to {@code /health} the connected databases whose store fails, for example because its server is down. */
@Component(immediate = true, service = Activity.class)
public final class StoreHealthCheck implements Activity {
    private final DatabaseCatalog databases;

    @Activate
    public StoreHealthCheck(@Reference DatabaseCatalog databases) {
        this.databases = databases;
    }

    @Override
    public List<State> states() {
        return List.of();
    }

    @Override
    public List<String> problems() {
        List<String> problems = new ArrayList<>();
        for (Database database : databases.connected()) {
            try {
                // This is one index lookup, and no store answers it from a cache.
                databases.lastSequence(database.name());
            } catch (TarnException failure) {
                if (databases.connected().contains(database)) {
                    problems.add("Database '" + database.name() + "' cannot be used. " + failure.getMessage());
                }
            }
        }
        return problems;
    }
}
