package tarn.store.rows;

import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import tarn.api.data.Block;
import tarn.api.data.Column;
import tarn.api.data.Rows;
import tarn.api.data.Schema;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.store.ColumnRewrite;
import tarn.api.store.RowSet;
import tarn.columns.vector.BlockOps;
import tarn.jdbc.SqlSession;
import tarn.store.rows.sql.RowStoreEngine;
import tarn.store.rows.sql.RowTable;

/** Renames, drops and retypes the columns of an ordinary table in place, so that users' views and indexes stay on it. */
record RowTableAlteration(RowStoreEngine engine, RowTable before, ColumnRewrite rewrite) {
    RowTable after() {
        return new RowTable(before.name(), rewrite.schema());
    }

    /** The scan that reads what {@link #compute} needs. */
    Fragment inputs() {
        if (!before.isEditable()) {
            throw new TarnException(
                    ErrorCode.SQL_FAILURE,
                    "Cannot change a column's type in table '" + before.name()
                            + "', which holds a query's result. Run the query again with a cast.");
        }
        List<Expr> outputs = scannedColumns().stream().map(Expr::column).toList();
        return new Fragment(before.name(), null, new Fragment.Select(outputs, List.of(), Fragment.Select.ALL));
    }

    /** Turns a block of that scan into the rows' ids and the columns whose values change. */
    Block compute(Block scanned) {
        Block inputs = new Block(
                scanned.rows(), scannedColumns().stream().map(Column::name).toList(), scanned.vectors());
        Block computed = BlockOps.conform(rewrite.compute().apply(inputs), new Schema(filled()));
        Block ids = BlockOps.conform(inputs, new Schema(RowSet.ID_COLUMNS));
        return new Block(
                scanned.rows(),
                Stream.concat(ids.names().stream(), computed.names().stream()).toList(),
                Stream.concat(ids.vectors().stream(), computed.vectors().stream())
                        .toList());
    }

    void run(SqlSession session, Rows computed) throws SQLException {
        String table = before.name();
        ColumnCatalog.dropStaleIndexes(engine, session, before, after());
        // Renamed columns step aside first, because another column may take the old name.
        Map<String, String> finalNames = new LinkedHashMap<>();
        for (Column column : rewrite.schema().columns()) {
            Column old = source(column).orElse(null);
            if (old != null && old.type() != column.type() && !old.type().text()) {
                engine.widenColumn(session, table, old, column.type());
            }
            if (old != null && !old.name().equals(column.name())) {
                String interim = "tarn$renamed" + finalNames.size();
                engine.dropIndex(session, table, old.name());
                engine.renameColumn(session, table, old.name(), interim);
                finalNames.put(interim, column.name());
            }
        }
        List<Column> filled = filled();
        List<String> dropped = before.schema().columns().stream()
                .map(Column::name)
                .filter(name -> !rewrite.kept().containsValue(name))
                .filter(name ->
                        filled.stream().noneMatch(column -> column.name().equals(name)))
                .toList();
        if (!dropped.isEmpty() || !filled.isEmpty()) {
            engine.replaceColumns(session, table, dropped, filled, computed);
        }
        for (Map.Entry<String, String> rename : finalNames.entrySet()) {
            engine.renameColumn(session, table, rename.getKey(), rename.getValue());
        }
        engine.createIndexes(session, after());
        ColumnCatalog.replaceTable(session, before, after());
    }

    private List<Column> scannedColumns() {
        return Stream.concat(RowSet.ID_COLUMNS.stream(), rewrite.inputs().stream())
                .distinct()
                .toList();
    }

    /** The columns that are computed or start as null. */
    private List<Column> filled() {
        return rewrite.schema().columns().stream()
                .filter(column -> source(column).isEmpty())
                .toList();
    }

    private Optional<Column> source(Column column) {
        return Optional.ofNullable(rewrite.kept().get(column.name())).flatMap(before.schema()::find);
    }
}
