package tarn.columns.alter;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Alteration;
import tarn.api.data.Block;
import tarn.api.data.BlockSink;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Rows;
import tarn.api.data.Schema;
import tarn.api.data.SchemaMigration;
import tarn.api.data.SchemaMigration.Source;
import tarn.api.data.TableProperties;
import tarn.api.data.Vector;
import tarn.api.store.ColumnRewrite;
import tarn.api.store.RowEdit;
import tarn.api.store.Write;

/** Converts a table, or rows that are on their way to one, to a later {@link tarn.api.data.ColumnHistory}. */
public final class ColumnConverter {
    private final Map<String, String> kept = new HashMap<>();
    private final List<ComputedColumn> computed = new ArrayList<>();
    private final List<Column> inputs = new ArrayList<>();
    private Schema schema;

    /** A column whose values change. */
    private record ComputedColumn(Column column, String companion, List<Source> sources) {
        /** Null if the block has none of the sources. */
        @Nullable
        ColumnCells cells(Block block) {
            ColumnCells joined = null;
            for (Source source : sources) {
                Vector values = block.find(source.name());
                Vector odd = source.companion() == null ? null : block.find(source.companion());
                if (values != null || odd != null) {
                    ColumnCells cells = ColumnCells.of(block.rows(), values, odd);
                    for (Alteration step : source.conversions()) {
                        cells = step.kind() == Alteration.Kind.TYPE
                                ? cells.retyped(step.type())
                                : cells.withoutOddValues();
                    }
                    cells = cells.widened(column.type());
                    joined = joined == null ? cells : joined.joinedWith(cells);
                }
            }
            return joined;
        }
    }

    private ColumnConverter(Schema from, Schema later) {
        SchemaMigration migration = new SchemaMigration(from, later);
        schema = migration.schema();
        migration.sources().forEach((name, sources) -> {
            Source first = sources.get(0);
            if (sources.size() == 1 && !changesValues(first, from)) {
                kept.put(name, first.name());
                if (first.keepsCompanion()) {
                    kept.put(migration.companionName(name), first.companion());
                }
                if (from.properties().hasLargeIntegers(first.name())
                        && from.find(first.name()).isPresent()) {
                    schema = schema.withProperties(schema.properties().withLargeIntegers(name));
                }
            } else {
                Column column = schema.find(name).orElse(new Column(name, ColumnType.TEXT));
                computed.add(new ComputedColumn(column, migration.companionName(name), sources));
                for (Source source : sources) {
                    from.find(source.name()).ifPresent(inputs::add);
                    Optional.ofNullable(source.companion()).flatMap(from::find).ifPresent(inputs::add);
                }
            }
        });
        kept.keySet().removeIf(name -> schema.find(name).isEmpty());
    }

    /**
     * Plans the rewrite of a stored table.
     *
     * @param scanner pushes some columns of every row, which show what companions the table needs
     */
    public static ColumnRewrite rewriteOf(Schema stored, Schema later, BiConsumer<List<Column>, BlockSink> scanner) {
        ColumnConverter converter = new ColumnConverter(stored, later);
        if (converter.computed.stream().anyMatch(converter::needsSurvey)) {
            scanner.accept(List.copyOf(converter.inputs), converter::survey);
        }
        return converter.rewrite();
    }

    /** A write as it would have been made under a table's history. It is returned as it is if it has that history. */
    public static Write convert(Write write, Schema table) {
        if (!write.schema().properties().lacksAlterationsOf(table.properties())) {
            return write;
        }
        ColumnConverter converter = new ColumnConverter(write.schema(), table);
        RowEdit edit = write.edit();
        Rows values = reader -> edit.values().forEach(block -> reader.accept(converter.withoutLoneCompanions(block)));
        if (!converter.computed.isEmpty()) {
            write.rows().forEach(converter::survey);
            values.forEach(converter::survey);
        }
        for (ComputedColumn column : converter.computed) {
            // A new value must clear what the table keeps of the old one.
            if (!edit.updated().isEmpty() && table.find(column.companion()).isPresent()) {
                converter.addCompanion(column);
            }
        }
        ColumnRewrite rewrite = converter.rewrite();
        Write converted = write.withRows(
                rewrite.schema(), reader -> write.rows().forEach(block -> reader.accept(rewrite.apply(block))));
        return edit.updated().isEmpty()
                ? converted
                : converted.withEdit(new RowEdit(
                        edit.deleted(),
                        edit.updated(),
                        reader -> values.forEach(block -> pushNewValues(rewrite.apply(block), reader))));
    }

    /** A block that was made under some properties, with the names and types of a table's later history. */
    public static Block convert(Block block, TableProperties properties, Schema table) {
        if (!properties.lacksAlterationsOf(table.properties())) {
            return block;
        }
        return rewriteOf(block.schema().withProperties(properties), table, (columns, sink) -> sink.accept(block))
                .apply(block);
    }

    private static void pushNewValues(Block block, Consumer<Block> reader) {
        if (!block.names().stream().allMatch(Column::isSystem)) {
            reader.accept(block);
        }
    }

    /** An update of a companion alone does not tell what its retyped column holds, so the change of type wins. */
    private Block withoutLoneCompanions(Block block) {
        List<String> names = new ArrayList<>(block.names());
        for (ComputedColumn column : computed) {
            for (Source source : column.sources()) {
                if (!names.contains(source.name())) {
                    names.remove(source.companion());
                }
            }
        }
        return new Block(
                block.rows(),
                names,
                names.stream()
                        .map(name -> block.vectors().get(block.names().indexOf(name)))
                        .toList());
    }

    private static boolean changesValues(Source source, Schema from) {
        Optional<ColumnType> stored = from.find(source.name()).map(Column::type);
        return source.conversions().stream()
                .filter(step -> step.kind() == Alteration.Kind.TYPE)
                .anyMatch(step -> source.companion() != null || !stored.equals(Optional.of(step.type())));
    }

    /** Notes the companions and large integers that a block needs. Returns whether more blocks could show others. */
    private boolean survey(Block block) {
        for (ComputedColumn column : computed) {
            ColumnCells cells = needsSurvey(column) ? column.cells(block) : null;
            if (cells != null) {
                Block values = new Block(block.rows(), List.of(column.column().name()), List.of(cells.values()));
                schema = schema.withProperties(schema.properties().withLargeIntegersOf(values));
                if (cells.hasOddValues()) {
                    addCompanion(column);
                }
            }
        }
        return computed.stream().anyMatch(this::needsSurvey);
    }

    private boolean needsSurvey(ComputedColumn column) {
        ColumnType type = column.column().type();
        if (type == ColumnType.INT
                && !schema.properties().hasLargeIntegers(column.column().name())) {
            return true;
        }
        return schema.find(column.companion()).isEmpty()
                && (type != ColumnType.TEXT || column.sources().size() > 1);
    }

    private void addCompanion(ComputedColumn column) {
        schema = schema.withColumns(List.of(new Column(column.companion(), ColumnType.TEXT)))
                .withProperties(
                        schema.properties().withCompanion(column.column().name(), column.companion()));
    }

    private ColumnRewrite rewrite() {
        return new ColumnRewrite(schema, Map.copyOf(kept), List.copyOf(inputs), this::compute);
    }

    private Block compute(Block block) {
        List<String> names = new ArrayList<>();
        List<Vector> vectors = new ArrayList<>();
        BiConsumer<String, Vector> output = (name, vector) -> {
            if (schema.find(name).isPresent()) {
                names.add(name);
                vectors.add(vector);
            }
        };
        for (ComputedColumn column : computed) {
            ColumnCells cells = column.cells(block);
            if (cells != null) {
                output.accept(column.column().name(), cells.values());
                output.accept(column.companion(), cells.odd());
            }
        }
        return new Block(block.rows(), names, vectors);
    }
}
