package tarn.query.engine.change.site;

import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.api.data.Rows;
import tarn.api.data.Schema;
import tarn.api.data.Vector;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.columns.spill.SpillFile;
import tarn.columns.vector.BlockOps;
import tarn.columns.vector.VectorOps;

/** A statement's values in the types of their columns. They outlast their query, so they take none of its memory: all but a few go to disk. */
final class AssignedRows implements Rows, AutoCloseable {
    private static final long MAX_HEAP_BYTES = 1 << 20;

    private final List<ColumnAssignment> assignments = new ArrayList<>();
    private final List<Block> inMemory = new ArrayList<>();
    private final List<String> key;
    private @Nullable SpillFile file;
    private long count;
    private long bytes;

    /** @param columns each is in the schema */
    AssignedRows(Schema schema, List<String> columns, ZoneId zone) {
        key = schema.properties().primaryKey();
        columns.forEach(name ->
                assignments.add(new ColumnAssignment(schema.find(name).orElseThrow(), schema.properties(), zone)));
    }

    /**
     * Adds rows.
     *
     * @param ids columns to keep as they are, beside the values
     * @param values one vector for each column
     */
    void add(Block ids, List<Vector> values) {
        List<String> names = new ArrayList<>(ids.names());
        List<Vector> vectors = new ArrayList<>(ids.vectors());
        for (int i = 0; i < assignments.size(); i++) {
            String name = assignments.get(i).column().name();
            boolean[] nulls = values.get(i).nulls();
            if (key.contains(name) && nulls != null && VectorOps.anyTrue(nulls, 0, ids.rows())) {
                throw nullKey(name);
            }
            vectors.add(assignments.get(i).convert(values.get(i), ids.rows()));
            names.add(name);
        }
        Block block = BlockOps.dropUnusedTexts(new Block(ids.rows(), names, vectors));
        bytes += BlockOps.heapBytes(block);
        count += block.rows();
        inMemory.add(block);
        if (bytes > MAX_HEAP_BYTES) {
            file = file == null ? new SpillFile() : file;
            inMemory.forEach(file::write);
            inMemory.clear();
        }
    }

    static TarnException nullKey(String column) {
        return new TarnException(
                ErrorCode.BAD_DATA,
                "The column '%s' is part of the primary key, so it cannot be null. Give it a value in every row."
                        .formatted(column));
    }

    /** A schema with the columns, as wide as their values need them. */
    Schema addTo(Schema schema) {
        Schema result = schema;
        for (ColumnAssignment assignment : assignments) {
            result = assignment.addTo(result);
        }
        return result;
    }

    long count() {
        return count;
    }

    long bytes() {
        return bytes;
    }

    /** A column may have widened since a block was added. */
    @Override
    public void forEach(Consumer<Block> reader) {
        for (Block block : file == null ? inMemory : file) {
            List<Vector> vectors = new ArrayList<>(block.vectors());
            int first = vectors.size() - assignments.size();
            for (int i = 0; i < assignments.size(); i++) {
                vectors.set(
                        first + i,
                        VectorOps.widen(
                                vectors.get(first + i),
                                block.rows(),
                                assignments.get(i).column().type()));
            }
            reader.accept(new Block(block.rows(), block.names(), vectors));
        }
    }

    @Override
    public void close() {
        if (file != null) {
            file.close();
        }
    }
}
