package tarn.store.columnar.table;

import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Schema;
import tarn.store.columnar.file.CatalogTable;
import tarn.store.columnar.file.CatalogTable.TableDefinition;
import tarn.store.columnar.file.ChunkFile;
import tarn.store.columnar.file.ChunkList;

/**
 * A database's tables by name. Opening a database reads only the catalog. A table's chunk list is read at its first
 * use.
 */
final class TableRegistry {
    private final ChunkFile file;
    private final ChunkAllocator allocator;
    private final Consumer<ColumnarTable> onLoad;
    private final Map<String, TableDefinition> definitions = new ConcurrentHashMap<>();
    private final Map<String, ColumnarTable> loaded = new ConcurrentHashMap<>();

    /** Guarded by the file's write lock. */
    private final BitSet takenIds = new BitSet();

    TableRegistry(ChunkFile file, ChunkAllocator allocator, Consumer<ColumnarTable> onLoad) {
        this.file = file;
        this.allocator = allocator;
        this.onLoad = onLoad;
        for (TableDefinition table : CatalogTable.readTables(file)) {
            definitions.put(table.name(), table);
            takenIds.set(table.id());
        }
    }

    Set<String> names() {
        return Collections.unmodifiableSet(definitions.keySet());
    }

    @Nullable
    ColumnarTable find(String name) {
        ColumnarTable table = loaded.get(name);
        return table != null || !definitions.containsKey(name) ? table : file.withWriteLock(() -> load(name));
    }

    /**
     * Finds a table and takes its rewrite lock. It looks again after locking, because the table may have been dropped
     * meanwhile.
     */
    @Nullable
    ColumnarTable findAndLock(String name) {
        for (ColumnarTable table = find(name); table != null; table = find(name)) {
            boolean current = false;
            table.rewriteLock().lock();
            try {
                current = table.equals(find(name));
                if (current) {
                    return table;
                }
            } finally {
                if (!current) {
                    table.rewriteLock().unlock();
                }
            }
        }
        return null;
    }

    /**
     * Creates a table with the first free id above {@code afterId}. It is not registered until it is
     * {@linkplain #add added}.
     */
    ColumnarTable newTable(String name, int afterId) {
        return new ColumnarTable(file, takenIds.nextClearBit(afterId + 1), name, TableState.EMPTY, 0);
    }

    void add(ColumnarTable table) {
        takenIds.set(table.id());
        loaded.put(table.name(), table);
        definitions.computeIfAbsent(table.name(), name -> new TableDefinition(table.id(), name, Schema.EMPTY));
    }

    void remove(ColumnarTable table) {
        definitions.remove(table.name());
        loaded.remove(table.name());
        takenIds.clear(table.id());
    }

    List<ColumnarTable> loaded() {
        return List.copyOf(loaded.values());
    }

    private @Nullable ColumnarTable load(String name) {
        TableDefinition stored = definitions.get(name);
        if (stored == null || loaded.containsKey(name)) {
            return loaded.get(name);
        }
        ChunkList list = ChunkList.read(file, stored.id());
        if (!list.intact()) {
            file.recordFault("an entry in the list of chunks of table '" + name + "' is wrong");
        }
        ColumnarTable table = new ColumnarTable(
                file, stored.id(), name, TableState.of(stored.schema(), list), allocator.lastChunkId());
        loaded.put(name, table);
        onLoad.accept(table);
        return table;
    }
}
