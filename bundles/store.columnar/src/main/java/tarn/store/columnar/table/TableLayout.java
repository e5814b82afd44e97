package tarn.store.columnar.table;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import tarn.api.data.Block;
import tarn.api.data.Column;
import tarn.api.data.Schema;
import tarn.columns.vector.BlockOps;

/** What a table's schema decides about its new chunks. */
record TableLayout(Schema schema) {
    static TableLayout of(ColumnarTable table) {
        return new TableLayout(table.state().schema());
    }

    /** The column on which chunks and their slices are cut. */
    String timeColumn() {
        return schema.timeAxis().orElse(Column.INSERT_TIMESTAMP.name());
    }

    /**
     * Copies even a single block, which removes unused texts from it. Where blocks differ in a column's type,
     * they take the table's: the narrowest for both might be float, and round an integer of a column that is now text.
     */
    Block join(List<Block> blocks) {
        Map<String, Column> columns = new LinkedHashMap<>();
        blocks.stream()
                .map(Block::schema)
                .distinct()
                .flatMap(stored -> stored.columns().stream())
                .forEach(column -> columns.merge(
                        column.name(),
                        column,
                        (one, other) -> one.equals(other)
                                ? one
                                : schema.find(one.name()).orElseThrow()));
        return BlockOps.concat(blocks, new Schema(List.copyOf(columns.values())));
    }
}
