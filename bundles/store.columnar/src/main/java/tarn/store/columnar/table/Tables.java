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
import tarn.store.columnar.file.Catalog;
import tarn.store.columnar.file.ChunkFile;
import tarn.store.columnar.file.ChunkList;

/** A database's tables by name. Opening it reads only the catalog; the rest of a table is read when it is first used. */
final class Tables {
    private final ChunkFile file;
    private final Space space;
    private final Consumer<Table> onLoad;
    private final Map<String, Catalog.Definition> definitions = new ConcurrentHashMap<>();
    private final Map<String, Table> loaded = new ConcurrentHashMap<>();

    /** Guarded by the writer's turn. */
    private final BitSet takenIds = new BitSet();

    Tables(ChunkFile file, Space space, Consumer<Table> onLoad) {
        this.file = file;
        this.space = space;
        this.onLoad = onLoad;
        for (Catalog.Definition table : Catalog.tables(file)) {
            definitions.put(table.name(), table);
            takenIds.set(table.id());
        }
    }

    Set<String> names() {
        return Collections.unmodifiableSet(definitions.keySet());
    }

    @Nullable
    Table find(String name) {
        Table table = loaded.get(name);
        return table != null || !definitions.containsKey(name) ? table : file.exclusively(() -> load(name));
    }

    /** A table that does not exist until it is {@linkplain #add added}, with an id past those of its fellows. */
    Table propose(String name, int afterId) {
        return new Table(file, takenIds.nextClearBit(afterId + 1), name, TableState.EMPTY, 0);
    }

    void add(Table table) {
        takenIds.set(table.id());
        loaded.put(table.name(), table);
        definitions.computeIfAbsent(table.name(), name -> new Catalog.Definition(table.id(), name, Schema.EMPTY));
    }

    void remove(Table table) {
        definitions.remove(table.name());
        loaded.remove(table.name());
        takenIds.clear(table.id());
    }

    List<Table> loaded() {
        return List.copyOf(loaded.values());
    }

    private @Nullable Table load(String name) {
        Catalog.Definition stored = definitions.get(name);
        if (stored == null || loaded.containsKey(name)) {
            return loaded.get(name);
        }
        ChunkList list = ChunkList.read(file, stored.id());
        if (!list.sound()) {
            file.noteFault("an entry in the list of chunks of table '" + name + "' is wrong");
        }
        Table table = new Table(file, stored.id(), name, TableState.of(stored.schema(), list), space.lastChunk());
        loaded.put(name, table);
        onLoad.accept(table);
        return table;
    }
}
