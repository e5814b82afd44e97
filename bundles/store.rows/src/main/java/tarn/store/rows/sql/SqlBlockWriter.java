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
import tarn.columns.vector.BlockOps;

/** Takes blocks that have a table's types. */
@FunctionalInterface
public interface SqlBlockWriter {
    void write(Block block) throws SQLException;

    /** Hands a writer each block that has rows. Columns that a block lacks stay out, unless it would have none. */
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
