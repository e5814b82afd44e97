package tarn.columns.alter;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import tarn.api.data.Block;
import tarn.api.data.ChangeStamp;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Rows;
import tarn.api.data.Schema;
import tarn.api.data.TableProperties;
import tarn.api.data.Vector;
import tarn.api.store.ColumnRewrite;
import tarn.api.store.Write;
import tarn.columns.vector.BlockOps;
import tarn.columns.vector.VectorOps;

/** A member's copy of a table, which treats writes as the databases bundle does. */
final class MemoryTable {
    private final int member;
    private final List<Block> blocks = new ArrayList<>();
    private Schema schema;

    MemoryTable(int member, Column... columns) {
        this.member = member;
        schema = new Schema(Column.SYSTEM, TableProperties.NONE.withTimeColumn(Column.INSERT_TIMESTAMP.name()))
                .withColumns(List.of(columns));
    }

    Schema schema() {
        return schema;
    }

    ChangeStamp nextStamp() {
        return new ChangeStamp(schema.properties().lastCounter() + 1, member);
    }

    /** Loads one row as intake would: a value that its column cannot hold goes to the companion. */
    Write load(long id, Map<String, Object> cells) {
        List<String> names = new ArrayList<>(List.of(Column.ROW_ID.name()));
        List<Vector> vectors = new ArrayList<>(List.of(VectorOps.constant(ColumnType.INT, id, 1)));
        TableProperties properties = schema.properties();
        for (Map.Entry<String, Object> cell : new TreeMap<>(cells).entrySet()) {
            String name = cell.getKey();
            Vector sent = VectorOps.constant(typeOf(cell.getValue()), cell.getValue(), 1);
            ColumnType type = schema.find(name).map(Column::type).orElse(sent.type());
            ColumnCells stored = ColumnCells.of(1, sent, null).retyped(type);
            names.add(name);
            vectors.add(stored.values());
            if (stored.hasOddValues()) {
                properties = properties.withCompanion(name, name + TableProperties.COMPANION_SUFFIX);
                names.add(properties.companionOf(name).orElseThrow());
                vectors.add(stored.odd());
            }
        }
        Block block = new Block(1, names, vectors);
        Schema written = block.schema().withProperties(properties.withLargeIntegersOf(block));
        return write(new Write("t", written, Rows.of(List.of(block)), List.of(), null));
    }

    Write alter(UnaryOperator<Schema> statement) {
        return write(new Write("t", statement.apply(schema), Rows.of(List.of()), List.of(), null));
    }

    Write write(Write write) {
        if (schema.properties().lacksAlterationsOf(write.schema().properties())) {
            ColumnRewrite rewrite = ColumnConverter.rewriteOf(schema, write.schema(), (columns, sink) -> {
                for (Block block : blocks) {
                    if (!sink.accept(BlockOps.conform(block, new Schema(columns)))) {
                        return;
                    }
                }
            });
            blocks.replaceAll(block -> rewrite.apply(BlockOps.conform(block, schema)));
            schema = rewrite.schema();
        }
        Write current = ColumnConverter.convert(write, schema);
        schema = current.applyTo(schema);
        current.rows().forEach(blocks::add);
        return write;
    }

    /** A column's values in the order of arrival. */
    List<Object> values(String column) {
        Schema wanted = new Schema(List.of(schema.find(column).orElseThrow()));
        return blocks.stream()
                .map(block -> BlockOps.conform(block, wanted).vectors().get(0).get(0))
                .toList();
    }

    /** Each row's cells as text, with the companions folded in. */
    Map<Long, Map<String, String>> rows() {
        Map<Long, Map<String, String>> rows = new TreeMap<>();
        Map<String, String> owners = new HashMap<>();
        schema.properties().companions().forEach((column, companion) -> owners.put(companion, column));
        for (Block block : blocks) {
            Map<String, String> cells = new TreeMap<>();
            for (String name : block.names()) {
                assertTrue(schema.find(name).isPresent(), name);
                if (!Column.isSystem(name) && !block.find(name).isNull(0)) {
                    cells.merge(
                            owners.getOrDefault(name, name),
                            ExactConversions.spell(block.find(name), 0),
                            (a, b) -> a + "|" + b);
                }
            }
            rows.put((Long) block.find(Column.ROW_ID.name()).get(0), cells);
        }
        return rows;
    }

    private static ColumnType typeOf(Object value) {
        if (value instanceof Number) {
            return value instanceof Long ? ColumnType.INT : ColumnType.FLOAT;
        }
        return value instanceof Boolean ? ColumnType.BOOL : ColumnType.TEXT;
    }
}
