package tarn.databases.key;

import java.util.List;
import tarn.api.data.Block;
import tarn.api.data.Vector;
import tarn.api.store.RowSet;
import tarn.columns.hash.KeyLookup;
import tarn.databases.key.RowPrecedence.RowIdentities;

/** Some incoming rows, hashed by their keys. Each block has the key's columns first. A null key matches nothing. */
final class KeyWindow {
    private final int keyColumns;
    private final RowPrecedence precedence;
    private final RowSet replaced;
    private final KeyLookup lookup;
    private final RowIdentities identities;

    /** For each key's id, one more than the position of its latest row; 0 if it has none. */
    private final int[] latest;

    /** @param replaced gains each row that is found to have a later one with its key */
    KeyWindow(Block rows, int keyColumns, RowPrecedence precedence, RowSet replaced) {
        this.keyColumns = keyColumns;
        this.precedence = precedence;
        this.replaced = replaced;
        lookup = new KeyLookup(keysOf(rows), rows.rows(), column -> false);
        identities = RowIdentities.of(rows);
        latest = new int[lookup.size()];
        int[] ids = lookup.rowIds();
        for (int row = 0; row < rows.rows(); row++) {
            int id = ids[row];
            if (id >= 0 && (latest[id] == 0 || replaces(identities, row, latest[id] - 1))) {
                latest[id] = row + 1;
            }
        }
    }

    /** Compares other rows with those here that have their keys. */
    void match(Block others) {
        int[] ids = lookup.find(keysOf(others), others.rows());
        RowIdentities theirs = RowIdentities.of(others);
        for (int row = 0; row < others.rows(); row++) {
            if (ids[row] >= 0 && latest[ids[row]] > 0) {
                replaces(theirs, row, latest[ids[row]] - 1);
            }
        }
    }

    /** Records the earlier of two rows as replaced, and returns whether that is this window's. */
    private boolean replaces(RowIdentities others, int other, int own) {
        int order = precedence.compare(others, other, identities, own);
        if (order > 0) {
            identities.addTo(replaced, own);
        } else if (order < 0) {
            others.addTo(replaced, other);
        }
        return order > 0;
    }

    private List<Vector> keysOf(Block block) {
        return block.vectors().subList(0, keyColumns);
    }
}
