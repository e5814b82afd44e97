package tarn.store.columnar.table;

import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tarn.jdbc.DatabaseFile;
import tarn.store.columnar.chunk.Chunk;
import tarn.store.columnar.chunk.Outline;
import tarn.store.columnar.chunk.Rollup;
import tarn.store.columnar.file.Catalog;

/** A database's tables by name. Opening it reads only the names; the rest of a table is read when it is first used. */
final class Tables {
    private final DatabaseFile file;
    private final Space space;
    private final Consumer<Table> onLoad;
    private final Map<String, Integer> ids = new ConcurrentHashMap<>();
    private final Map<String, Table> loaded = new ConcurrentHashMap<>();

    /** Guarded by the writer's turn. */
    private final BitSet takenIds = new BitSet();

    Tables(DatabaseFile file, Space space, Consumer<Table> onLoad) {
        this.file = file;
        this.space = space;
        this.onLoad = onLoad;
        for (Map.Entry<String, Integer> table : file.read(Catalog::tables)) {
            ids.put(table.getKey(), table.getValue());
            takenIds.set(table.getValue());
        }
    }

    Set<String> names() {
        return Collections.unmodifiableSet(ids.keySet());
    }

    @Nullable
    Table find(String name) {
        Table table = loaded.get(name);
        return table != null || !ids.containsKey(name) ? table : file.exclusively(() -> load(name));
    }

    /** A table that does not exist until it is {@linkplain #add added}, with an id past those of its fellows. */
    Table propose(String name, int afterId) {
        return new Table(takenIds.nextClearBit(afterId + 1), name, TableState.EMPTY, 0);
    }

    void add(Table table) {
        takenIds.set(table.id());
        loaded.put(table.name(), table);
        ids.put(table.name(), table.id());
    }

    void remove(Table table) {
        ids.remove(table.name());
        loaded.remove(table.name());
        takenIds.clear(table.id());
    }

    List<Table> loaded() {
        return List.copyOf(loaded.values());
    }

    private @Nullable Table load(String name) {
        Integer id = ids.get(name);
        if (id == null || loaded.containsKey(name)) {
            return loaded.get(name);
        }
        TableState state = file.read(session -> TableState.of(
                Catalog.schema(session, id),
                Catalog.chunks(session, id).stream()
                        .map(entry -> new Chunk(entry.chunk(), entry.position(), Outline.decode(entry.outline())))
                        .toList()));
        Table table =
                new Table(id, name, state.replaceRollups(List.of(), rollups(id, state.settled())), space.lastChunk());
        loaded.put(name, table);
        onLoad.accept(table);
        return table;
    }

    private List<Rollup> rollups(int table, List<Chunk> settled) {
        long[] positions = settled.stream().mapToLong(Chunk::position).toArray();
        return file.read(session -> Catalog.rollups(session, table)).stream()
                .map(run -> Rollup.of(
                        run.rollup(),
                        settled.subList(
                                Arrays.binarySearch(positions, run.first()),
                                Arrays.binarySearch(positions, run.last()) + 1)))
                .toList();
    }
}
