package tarn.databases.key;

import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.api.data.BlockSink;
import tarn.api.data.Column;
import tarn.api.data.Rows;
import tarn.api.data.Vector;
import tarn.api.query.Fragment;
import tarn.api.query.Sort;
import tarn.api.store.RowSet;
import tarn.columns.sort.BlockSorter;
import tarn.columns.sort.KeyRuns;
import tarn.databases.key.RowPrecedence.RowIdentities;

/** Finds the replaced rows among any number, in any order, by sorting them by their keys. */
final class SortedKeyRuns implements BlockSink {
    private final int keyColumns;
    private final RowPrecedence precedence;
    private final RowSet replaced;
    private final KeyRuns runs = new KeyRuns();
    private long run;
    private @Nullable RowIdentities latestBlock;
    private int latestRow;

    private SortedKeyRuns(int keyColumns, RowPrecedence precedence, RowSet replaced) {
        this.keyColumns = keyColumns;
        this.precedence = precedence;
        this.replaced = replaced;
    }

    /** @param rows each block has the key's columns and then the {@link RowPrecedence#COLUMNS} */
    static void addReplaced(Rows rows, int keyColumns, RowPrecedence precedence, RowSet replaced) {
        List<Sort> order = IntStream.range(0, keyColumns)
                .mapToObj(column -> new Sort(column, false, true))
                .toList();
        try (BlockSorter sorter = new BlockSorter(order, Fragment.Select.ALL)) {
            rows.forEach(sorter::add);
            sorter.finish(new SortedKeyRuns(keyColumns, precedence, replaced));
        }
    }

    @Override
    public boolean accept(Block sorted) {
        if (sorted.rows() == 0) {
            return true;
        }
        List<Vector> keys = sorted.vectors().subList(0, keyColumns);
        long[] numbers = runs.number(keys, sorted.rows());
        RowIdentities identities = RowIdentities.of(new Block(
                sorted.rows(),
                RowPrecedence.COLUMNS.stream().map(Column::name).toList(),
                sorted.vectors().subList(keyColumns, sorted.vectors().size())));
        for (int row = 0; row < sorted.rows(); row++) {
            if (latestBlock != null && numbers[row] == run && !hasNull(keys, row)) {
                if (precedence.compare(identities, row, latestBlock, latestRow) < 0) {
                    identities.addTo(replaced, row);
                    continue;
                }
                latestBlock.addTo(replaced, latestRow);
            }
            run = numbers[row];
            latestBlock = identities;
            latestRow = row;
        }
        return true;
    }

    private static boolean hasNull(List<Vector> keys, int row) {
        return keys.stream().anyMatch(key -> key.isNull(row));
    }
}
