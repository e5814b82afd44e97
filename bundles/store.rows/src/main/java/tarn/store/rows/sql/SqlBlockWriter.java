package tarn.store.rows.sql;

import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletionException;
import java.util.stream.Collectors;
import tarn.api.data.Block;
import tarn.api.data.Column;
import tarn.api.data.Rows;
import tarn.api.data.Schema;
import tarn.api.store.RowSet;
import tarn.columns.vector.BlockOps;

/** Writes blocks, already converted to a table's column types, to the database. */
@FunctionalInterface
public interface SqlBlockWriter {
    void write(Block block) throws SQLException;

    /** The columns that a block of an update overwrites. */
    static List<String> valueColumns(Block block) {
        return block.names().stream()
                .filter(name ->
                        RowSet.ID_COLUMNS.stream().noneMatch(id -> id.name().equals(name)))
                .toList();
    }

    /**
     * Converts each non-empty block to the table's types and writes it. Columns that a block lacks are omitted, but a
     * block with no columns is given the table's first.
     */
    static void writeAll(RowTable table, Rows rows, SqlBlockWriter writer) throws SQLException {
        List<Column> all = table.schema().columns();
        Map<String, Column> byName = all.stream().collect(Collectors.toMap(Column::name, column -> column));
        try {
            rows.forEach(block -> {
                List<Column> present = block.names().stream()
                        .map(name -> Objects.requireNonNull(byName.get(name), name))
                        .toList();
                try {
                    if (block.rows() > 0) {
                        writer.write(
                                BlockOps.conform(block, new Schema(present.isEmpty() ? all.subList(0, 1) : present)));
                    }
                } catch (SQLException failure) {
                    throw new CompletionException(failure);
                }
            });
        } catch (CompletionException wrapper) {
            if (wrapper.getCause() instanceof SQLException failure) {
                throw failure;
            }
            throw wrapper;
        }
    }
}
