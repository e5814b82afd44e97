package tarn.query.engine.testing;

import java.lang.reflect.Proxy;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import tarn.api.command.Cancellation;
import tarn.api.data.Block;
import tarn.api.data.BlockSink;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Schema;
import tarn.api.data.TableProperties;
import tarn.api.data.Vector;
import tarn.api.load.BatchLoader;
import tarn.api.load.RowBatch;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.ScanReport;
import tarn.api.store.Database;
import tarn.api.store.DatabaseCatalog;
import tarn.api.store.HighWaterMarks;
import tarn.api.store.Write;
import tarn.columns.expression.ExpressionEvaluator;
import tarn.columns.expression.Expressions;
import tarn.columns.filter.RowFilter;
import tarn.columns.fragment.FragmentRunner;
import tarn.columns.time.Timestamps;
import tarn.columns.vector.BlockOps;
import tarn.columns.vector.VectorBuilder;
import tarn.columns.vector.VectorOps;

/** Tables as lists of blocks, for tests of what lies above the stores. */
public final class InMemoryDatabases {
    private final Map<String, List<Block>> tables = new ConcurrentHashMap<>();

    private final Map<String, TableProperties> properties = new ConcurrentHashMap<>();

    private final Map<String, Map<Integer, Long>> marks = new ConcurrentHashMap<>();

    /** Runs before a scan takes its snapshot. */
    public volatile Runnable beforeScan = () -> {};

    /** Runs before each block is scanned. */
    public volatile Consumer<Cancellation> beforeBlock = Cancellation::check;

    /** Adds a block. Columns are written {@code name:TYPE}, values are joined by commas, and an empty value is null. */
    public void add(String table, String columns, String... rows) {
        List<String> names = new ArrayList<>();
        List<Vector> vectors = new ArrayList<>();
        for (String column : columns.split(" ", -1)) {
            String[] parts = column.split(":", -1);
            VectorBuilder vector = new VectorBuilder(ColumnType.valueOf(parts[1]));
            for (String row : rows) {
                vector.add(parseValue(row.split(",", -1)[names.size()], vector.type()));
            }
            names.add(parts[0]);
            vectors.add(vector.build());
        }
        tables.computeIfAbsent("plant." + table, name -> new CopyOnWriteArrayList<>())
                .add(new Block(rows.length, names, vectors));
    }

    /** Gives the table's last block the system columns, as a member's next batch. */
    public void stampLast(String table, int member) {
        List<Block> blocks = Objects.requireNonNull(tables.get("plant." + table));
        Block rows = blocks.remove(blocks.size() - 1);
        append(table, member, List.of(rows));
    }

    /** Takes the batches of a table that another member has, and this one has never had. */
    public void catchUp(String table, InMemoryDatabases replica) {
        RowFilter known = new RowFilter(HighWaterMarks.rowsOf(marksOf(table)));
        for (Block block : replica.tables.getOrDefault("plant." + table, List.of())) {
            if (known.select(block).count() == 0) {
                tables.computeIfAbsent("plant." + table, name -> new CopyOnWriteArrayList<>())
                        .add(block);
            }
        }
        marks.put(table, HighWaterMarks.max(marksOf(table), replica.marksOf(table)));
    }

    public void remove(String table, Expr condition) {
        Objects.requireNonNull(tables.get("plant." + table)).replaceAll(block -> {
            Vector matches = ExpressionEvaluator.evaluate(condition, block);
            int[] kept = IntStream.range(0, block.rows())
                    .filter(row -> !Boolean.TRUE.equals(matches.get(row)))
                    .toArray();
            return BlockOps.take(block, kept, kept.length);
        });
    }

    BatchLoader.BatchCommitResult load(RowBatch batch, int member) {
        List<Block> blocks = new ArrayList<>();
        batch.rows().forEach(blocks::add);
        append(batch.request().table(), member, blocks);
        return new BatchLoader.BatchCommitResult(false, 0, 1);
    }

    private void append(String table, int member, List<Block> blocks) {
        long batch = marksOf(table).getOrDefault(member, 0L) + 1;
        for (Block block : blocks) {
            long after = marksOf(table).getOrDefault(member, 0L);
            int rows = block.rows();
            List<Vector> system = List.of(
                    new Vector.Longs(
                            ColumnType.INT,
                            LongStream.rangeClosed(after + 1, after + rows).toArray(),
                            null),
                    VectorOps.constant(ColumnType.TIMESTAMP, batch, rows),
                    VectorOps.constant(ColumnType.TEXT, Integer.toString(member), rows),
                    VectorOps.constant(ColumnType.INT, batch, rows));
            tables.computeIfAbsent("plant." + table, name -> new CopyOnWriteArrayList<>())
                    .add(new Block(
                            rows,
                            Expressions.concat(
                                    Column.SYSTEM.stream().map(Column::name).toList(), block.names()),
                            Expressions.concat(system, block.vectors())));
            marks.put(table, HighWaterMarks.max(marksOf(table), Map.of(member, after + rows)));
        }
    }

    private Map<Integer, Long> marksOf(Object table) {
        return marks.getOrDefault(table, Map.of());
    }

    public void setProperties(String table, TableProperties recorded) {
        properties.put("plant." + table, recorded);
    }

    private static @Nullable Object parseValue(String text, ColumnType type) {
        if (text.isEmpty()) {
            return null;
        }
        return switch (type) {
            case BOOL -> Boolean.valueOf(text);
            case INT -> Long.valueOf(text);
            case FLOAT -> Double.valueOf(text);
            case TIMESTAMP ->
                Long.valueOf(new Timestamps(ZoneOffset.UTC).parse(text.charAt(2) == ':' ? "2026-03-01 " + text : text));
            case NUMERIC_TEXT, TEXT -> text;
        };
    }

    Optional<Schema> schema(Object dbms, Object table) {
        return Optional.ofNullable(tables.get(dbms + "." + table))
                .map(blocks -> blocks.stream().map(Block::schema).reduce(Schema.EMPTY, Schema::merge))
                .map(schema ->
                        schema.withProperties(properties.getOrDefault(dbms + "." + table, TableProperties.NONE)));
    }

    public Set<String> tables(Object dbms) {
        return tables.keySet().stream()
                .filter(name -> name.startsWith(dbms + "."))
                .map(name -> name.substring(name.indexOf('.') + 1))
                .collect(Collectors.toSet());
    }

    DatabaseCatalog service() {
        return (DatabaseCatalog) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {DatabaseCatalog.class},
                (proxy, method, given) -> switch (method.getName()) {
                    case "schema" -> schema(given[0], given[1]);
                    case "tables" -> tables(given[0]);
                    case "scan" -> scan(given[0], (Fragment) given[1], (Cancellation) given[2], (BlockSink) given[3]);
                    case "scanIncludingHeldBack" ->
                        scan(given[0], (Fragment) given[1], (Cancellation) given[2], (BlockSink) given[3]);
                    case "write" -> write(given[0], (Write) ((List<?>) given[1]).get(0));
                    case "dropTable" -> tables.remove(given[0] + "." + given[1]);
                    case "connected" -> List.of(new Database("plant", Map.of()));
                    case "drops" -> List.of();
                    case "highWaterMarks" -> marksOf(given[1]);
                    case "ensureConnected" -> true;
                    default -> throw new UnsupportedOperationException(method.getName());
                });
    }

    private boolean write(Object dbms, Write write) {
        write.rows().forEach(tables.computeIfAbsent(dbms + "." + write.table(), name -> new ArrayList<>())::add);
        return true;
    }

    private ScanReport scan(Object dbms, Fragment fragment, Cancellation cancellation, BlockSink sink) {
        beforeScan.run();
        List<Block> blocks = tables.getOrDefault(dbms + "." + fragment.table(), List.of());
        try (FragmentRunner runner = new FragmentRunner(fragment, sink)) {
            for (Block block : blocks) {
                beforeBlock.accept(cancellation);
                if (!runner.accept(block)) {
                    break;
                }
            }
            runner.finish();
        }
        return new ScanReport(0, 0, blocks.size(), "");
    }
}
