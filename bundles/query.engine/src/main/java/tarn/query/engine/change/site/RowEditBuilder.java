package tarn.query.engine.change.site;

import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import tarn.api.change.TableChange;
import tarn.api.data.Block;
import tarn.api.data.BlockSink;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Schema;
import tarn.api.data.Vector;
import tarn.api.sql.ChangeStatement;
import tarn.api.store.RowEdit;
import tarn.api.store.RowSet;
import tarn.columns.vector.BlockOps;

/** Collects the rows of an UPDATE or a DELETE into its effect on this cluster's table. */
final class RowEditBuilder implements BlockSink, AutoCloseable {
    private static final List<String> ID_NAMES =
            RowSet.ID_COLUMNS.stream().map(Column::name).toList();

    private final Schema stored;
    private final Schema following;
    private final Schema readSchema;
    private final RowSet rows = new RowSet();
    private final List<String> columns;
    private final AssignedRows values;

    /**
     * @param network the table's schema in all the clusters that the statement goes to
     * @param assigned the columns that an UPDATE sets; none for a DELETE
     */
    RowEditBuilder(Schema stored, Schema network, List<String> assigned, ZoneId zone) {
        this.stored = stored;
        this.following = stored.following(network);
        this.readSchema = network.merge(stored);
        this.columns = new ArrayList<>(ChangeStatement.UpdateRows.written(
                assigned, following.properties().primaryKey()));
        // An odd value would otherwise stay beside the value that replaces it.
        assigned.stream()
                .flatMap(column -> stored.properties().companionOf(column).stream())
                .filter(companion -> stored.find(companion).isPresent() && !assigned.contains(companion))
                .forEach(columns::add);
        this.values = new AssignedRows(following, columns, zone);
    }

    /** The columns of all clusters, with this one's own settings. */
    Schema readSchema() {
        return readSchema;
    }

    @Override
    public boolean accept(Block block) {
        Block fresh = addNewRows(block);
        if (fresh.rows() > 0 && !columns.isEmpty()) {
            List<Vector> vectors = new ArrayList<>(
                    fresh.vectors().subList(ID_NAMES.size(), fresh.vectors().size()));
            while (vectors.size() < columns.size()) {
                vectors.add(Vector.ofNulls(ColumnType.TEXT, fresh.rows()));
            }
            values.add(idsOf(fresh), vectors);
        }
        return true;
    }

    /** Returns the rows that were not met before. A join may give a row twice, or none, as an outer one can. */
    private Block addNewRows(Block block) {
        Block ids = idsOf(block);
        Vector named = ids.vectors().get(0);
        if (columns.isEmpty() && named.nulls() == null) {
            rows.addRowsOf(ids);
            return block;
        }
        int[] origins = RowSet.originsOf(ids);
        long[] rowIds = RowSet.rowIdsOf(ids);
        int[] positions = new int[block.rows()];
        int count = 0;
        for (int row = 0; row < block.rows(); row++) {
            if (!named.isNull(row) && !rows.contains(origins[row], rowIds[row])) {
                rows.add(origins[row], rowIds[row]);
                positions[count++] = row;
            }
        }
        return count == block.rows() ? block : BlockOps.take(block, positions, count);
    }

    private static Block idsOf(Block block) {
        return new Block(block.rows(), ID_NAMES, block.vectors().subList(0, ID_NAMES.size()));
    }

    TableChange toChange(String id) {
        if (columns.isEmpty() || rows.isEmpty()) {
            return new TableChange(id, stored, RowEdit.deleting(rows));
        }
        Schema current = stored.under(following);
        return new TableChange(id, values.addTo(current), new RowEdit(new RowSet(), rows, values));
    }

    @Override
    public void close() {
        values.close();
    }
}
