package tarn.columns.testing;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Rows;
import tarn.api.data.Schema;
import tarn.api.data.Vector;
import tarn.api.query.Expr;
import tarn.api.query.Op;
import tarn.api.store.ColumnRewrite;
import tarn.api.store.Partitioning;
import tarn.api.store.RowEdit;
import tarn.api.store.RowSet;
import tarn.api.store.Write;
import tarn.columns.expression.ExpressionEvaluator;
import tarn.columns.vector.VectorBuilder;

/** What a table should hold after seeded loads, edits and alterations, kept as a map for each row. */
public final class TableModel {
    private final Random random;
    private final Map<List<Long>, Map<String, @Nullable Object>> rows = new LinkedHashMap<>();
    private final long[] lastRowIds = {0, 0, 40_000};
    private Schema schema = new Schema(Stream.concat(RowSet.ID_COLUMNS.stream(), RandomTables.SCHEMA.columns().stream())
            .toList());

    public TableModel(Random random) {
        this.random = random;
    }

    public Schema schema() {
        return schema;
    }

    public List<Block> blocks() {
        return List.of(toBlock(List.copyOf(rows.values()), schema.columns()));
    }

    /** A write of an edit, of new rows or of both. The model takes it at once. */
    public Write nextWrite(String table, int mostRows, @Nullable Partitioning partitioning) {
        RowEdit edit = random.nextInt(3) == 0 ? RowEdit.NONE : nextEdit();
        List<Block> added = random.nextInt(3) == 0 && !rows.isEmpty() ? List.of() : List.of(nextRows(mostRows));
        return new Write(table, schema, Rows.of(added), List.of(), partitioning).withEdit(edit);
    }

    /** Swaps the names of two columns of times, empties one column, and negates the integers of another. */
    public ColumnRewrite nextAlteration() {
        Map<String, String> kept = new HashMap<>();
        schema.columns().forEach(column -> kept.put(column.name(), column.name()));
        kept.putAll(Map.of("timestamp", "seen", "seen", "timestamp"));
        kept.keySet().removeAll(Set.of("note", "small"));
        for (Map<String, @Nullable Object> row : rows.values()) {
            row.put("seen", row.put("timestamp", row.get("seen")));
            row.remove("note");
            row.put("small", row.get("small") instanceof Long small ? -small : null);
        }
        Column small = schema.find("small").orElseThrow();
        Expr negated = new Expr.Call(Op.NEGATE, ColumnType.INT, List.of(Expr.column(small)));
        return new ColumnRewrite(
                schema,
                kept,
                List.of(small),
                block -> new Block(
                        block.rows(), List.of("small"), List.of(ExpressionEvaluator.evaluate(negated, block))));
    }

    private Block nextRows(int mostRows) {
        int origin = 1 + random.nextInt(2);
        Block block = RandomTables.blocks(random, 1, mostRows).get(0);
        List<Map<String, @Nullable Object>> added = new ArrayList<>();
        for (int row = 0; row < block.rows(); row++) {
            List<Long> id = List.of((long) origin, ++lastRowIds[origin]);
            Map<String, @Nullable Object> values = idValues(id);
            for (int i = 0; i < block.names().size(); i++) {
                values.put(block.names().get(i), block.vectors().get(i).get(row));
            }
            rows.put(id, values);
            added.add(values);
        }
        return toBlock(added, schema.columns());
    }

    /** It also names rows that are gone, and updates some that it deletes. */
    private RowEdit nextEdit() {
        RowSet updated = new RowSet();
        List<Block> values = new ArrayList<>();
        List<Column> columns = new ArrayList<>(RandomTables.SCHEMA.columns());
        Collections.shuffle(columns, random);
        for (int shape = random.nextInt(3); shape > 0; shape--) {
            List<Column> changed = columns.subList(3 * shape, 3 * shape + 1 + random.nextInt(3));
            List<Map<String, @Nullable Object>> patches = new ArrayList<>();
            for (List<Long> id : chooseRows(updated)) {
                Map<String, @Nullable Object> patch = idValues(id);
                changed.forEach(column ->
                        patch.put(column.name(), random.nextInt(6) == 0 ? null : RandomTables.value(random, column)));
                rows.getOrDefault(id, new HashMap<>()).putAll(patch);
                patches.add(patch);
            }
            Collections.shuffle(patches, random);
            values.add(toBlock(
                    patches,
                    Stream.concat(changed.stream(), RowSet.ID_COLUMNS.stream()).toList()));
        }
        RowSet deleted = new RowSet();
        if (random.nextBoolean()) {
            chooseRows(deleted).forEach(rows::remove);
        }
        return new RowEdit(deleted, updated, Rows.of(values));
    }

    /** Chooses all, some or very few of a range of one origin's rows, and adds them to a set. */
    private List<List<Long>> chooseRows(RowSet set) {
        int origin = 1 + random.nextInt(2);
        long base = origin == 1 ? 0 : 40_000;
        long last = lastRowIds[origin] - random.nextInt(2) * random.nextLong(lastRowIds[origin] - base + 1);
        long first = last - random.nextLong(last - base + 1) / (1 + random.nextInt(4));
        int rarity = List.of(1, 2, 100).get(random.nextInt(3));
        List<List<Long>> chosen = new ArrayList<>();
        for (long rowId = first; rowId <= last; rowId++) {
            if (random.nextInt(rarity) == 0) {
                set.add(origin, rowId);
                chosen.add(List.of((long) origin, rowId));
            }
        }
        return chosen;
    }

    private static Map<String, @Nullable Object> idValues(List<Long> id) {
        return new HashMap<>(Map.of(Column.TSD_NAME.name(), id.get(0).toString(), Column.ROW_ID.name(), id.get(1)));
    }

    private static Block toBlock(List<Map<String, @Nullable Object>> rows, List<Column> columns) {
        List<Vector> vectors = new ArrayList<>();
        for (Column column : columns) {
            VectorBuilder values = new VectorBuilder(column.type());
            rows.forEach(row -> values.add(row.get(column.name())));
            vectors.add(values.build());
        }
        return new Block(rows.size(), columns.stream().map(Column::name).toList(), vectors);
    }
}
