package tarn.api.store;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import tarn.api.data.Block;
import tarn.api.data.Column;
import tarn.api.data.Schema;
import tarn.api.data.Vector;

/**
 * How a table's rows change when its columns are renamed, dropped or given another type. A column that is neither kept
 * nor computed is null.
 *
 * @param schema the table's schema afterwards
 * @param kept for each column whose values stay as they are, by its new name, its old name
 * @param inputs the old columns that {@code compute} reads
 * @param compute makes the columns whose values change, under their new names, from a block that has the inputs
 */
public record ColumnRewrite(
        Schema schema, Map<String, String> kept, List<Column> inputs, UnaryOperator<Block> compute) {
    /** Converts rows of the old columns, of which the block may lack some. */
    public Block apply(Block block) {
        Block computed = inputs.isEmpty() ? new Block(block.rows(), List.of(), List.of()) : compute.apply(block);
        List<String> names = new ArrayList<>();
        List<Vector> vectors = new ArrayList<>();
        for (Column column : schema.columns()) {
            String old = kept.get(column.name());
            Vector vector = old == null ? computed.find(column.name()) : block.find(old);
            if (vector != null) {
                names.add(column.name());
                vectors.add(vector);
            }
        }
        return new Block(block.rows(), names, vectors);
    }
}
