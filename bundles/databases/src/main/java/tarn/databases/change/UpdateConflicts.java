package tarn.databases.change;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tarn.api.change.RowChange;
import tarn.api.data.Column;
import tarn.api.data.Rows;
import tarn.api.data.Schema;
import tarn.api.data.TableProperties;
import tarn.api.store.RowSet;
import tarn.columns.vector.BlockOps;

/** Removes from a replica's update the cells that a later update has set here. */
final class UpdateConflicts {
    private UpdateConflicts() {}

    /**
     * @param values the update's blocks, with the names that {@code sent} gives the columns
     * @param later the updates that win over it
     */
    static Rows withoutOutranked(Rows values, TableProperties sent, TableProperties stored, List<RowChange> later) {
        if (later.isEmpty()) {
            return values;
        }
        TableProperties both = stored.merge(sent);
        Map<Optional<String>, RowSet> outranked = new HashMap<>();
        for (RowChange update : later) {
            update.columns()
                    .forEach(identity -> outranked
                            .computeIfAbsent(cellOf(identity, both), name -> new RowSet())
                            .addAll(update.updated()));
        }
        RowSet none = new RowSet();
        return reader -> values.forEach(block -> {
            // Columns that keep the same rows stay together, as those of a key must.
            Map<BitSet, List<Column>> byLostRows = new LinkedHashMap<>();
            for (Column column : block.schema().columns()) {
                if (!Column.isSystem(column.name())) {
                    RowSet lost = outranked.getOrDefault(cellOf(sent.identity(column.name()), both), none);
                    byLostRows
                            .computeIfAbsent(lost.positionsIn(block), rows -> new ArrayList<>())
                            .add(column);
                }
            }
            List<Column> others = block.schema().columns().stream()
                    .filter(column -> Column.isSystem(column.name()))
                    .toList();
            byLostRows.forEach((lost, columns) -> {
                int[] kept = IntStream.range(0, block.rows())
                        .filter(row -> !lost.get(row))
                        .toArray();
                List<Column> system = columns.stream().map(Column::name).anyMatch(sent.primaryKey()::contains)
                        ? others
                        : RowSet.ID_COLUMNS;
                if (kept.length > 0) {
                    Schema part = new Schema(
                            Stream.concat(system.stream(), columns.stream()).toList());
                    reader.accept(BlockOps.take(BlockOps.conform(block, part), kept));
                }
            });
        });
    }

    /** A column and its companion hold one value between them. */
    private static Optional<String> cellOf(String identity, TableProperties properties) {
        return properties.nameOf(identity).map(name -> properties.ownerOf(name).orElse(name));
    }
}
