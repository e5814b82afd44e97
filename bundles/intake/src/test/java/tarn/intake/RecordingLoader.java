package tarn.intake;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import tarn.api.data.Block;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Schema;
import tarn.api.data.Vector;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.load.Batch;
import tarn.api.load.Loader;
import tarn.columns.time.Timestamps;

/** Keeps the loader's contract in memory: schemas grow, clashing types are refused, and a hash loads once. */
final class RecordingLoader implements Loader {
    final List<Batch> batches = new CopyOnWriteArrayList<>();
    volatile boolean running = true;
    volatile Consumer<Batch> before = batch -> {};
    volatile Consumer<Batch> after = batch -> {};

    private final Map<String, Schema> schemas = new ConcurrentHashMap<>();
    private final Map<String, List<Map<String, Object>>> rows = new HashMap<>();
    private final Set<String> hashes = new HashSet<>();

    @Override
    public boolean running() {
        return running;
    }

    @Override
    public Schema schema(String dbms, String table) {
        return schemas.getOrDefault(table, Schema.EMPTY);
    }

    @Override
    public Loaded load(Batch batch) {
        before.accept(batch);
        Loaded loaded = commit(batch);
        after.accept(batch);
        return loaded;
    }

    void settle(String table, Column column) {
        schemas.merge(table, new Schema(List.of(column)), Schema::merge);
    }

    synchronized List<Map<String, Object>> rows(String table) {
        return List.copyOf(rows.getOrDefault(table, List.of()));
    }

    private synchronized Loaded commit(Batch batch) {
        String table = batch.delivery().table();
        for (Column column : batch.schema().columns()) {
            ColumnType known =
                    schema("", table).find(column.name()).orElse(column).type();
            if (known.widen(column.type()) != column.type()) {
                throw new TarnException(ErrorCode.SCHEMA_CHANGED, column.name());
            }
        }
        if (!hashes.add(table + batch.hash()) && batch.once()) {
            return new Loaded(true, 0);
        }
        schemas.merge(table, batch.schema(), Schema::merge);
        List<Map<String, Object>> kept = rows.computeIfAbsent(table, name -> new ArrayList<>());
        int earlier = kept.size();
        batch.rows().forEach(block -> IntStream.range(0, block.rows()).forEach(row -> kept.add(row(block, row))));
        assertEquals(batch.rowCount(), kept.size() - earlier);
        batches.add(batch);
        return new Loaded(false, 0);
    }

    private static Map<String, Object> row(Block block, int row) {
        Map<String, Object> values = new LinkedHashMap<>();
        for (int column = 0; column < block.names().size(); column++) {
            Vector vector = block.vectors().get(column);
            Object value = vector.get(row);
            if (value != null) {
                values.put(
                        block.names().get(column),
                        vector.type() == ColumnType.TIMESTAMP
                                ? Timestamps.instant((Long) value).toString()
                                : value);
            }
        }
        return values;
    }
}
