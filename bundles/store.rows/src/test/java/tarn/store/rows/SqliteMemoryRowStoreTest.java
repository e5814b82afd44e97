package tarn.store.rows;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import tarn.api.store.Database;

class SqliteMemoryRowStoreTest extends RowStoreContract {
    @Override
    protected Database database() {
        return new Database("plant", Map.of("type", "sqlite", "layout", "rows", "memory", "true"));
    }

    @Test
    void closingAnInMemoryDatabaseDiscardsItsTables() {
        write(numbers("t", 0, 3));
        store().close(database());

        assertEquals(Set.of(), store().tables(database()));
    }
}
