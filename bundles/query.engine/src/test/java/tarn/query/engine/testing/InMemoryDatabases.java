package tarn.query.engine.testing;

import java.lang.reflect.Proxy;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tarn.api.command.Cancellation;
import tarn.api.data.Block;
import tarn.api.data.BlockSink;
import tarn.api.data.ColumnType;
import tarn.api.data.Schema;
import tarn.api.data.TableProperties;
import tarn.api.data.Vector;
import tarn.api.query.Fragment;
import tarn.api.query.ScanReport;
import tarn.api.store.Database;
import tarn.api.store.DatabaseCatalog;
import tarn.api.store.Write;
import tarn.columns.fragment.FragmentRunner;
import tarn.columns.time.Timestamps;
import tarn.columns.vector.VectorBuilder;

/** Tables as lists of blocks, for tests of what lies above the stores. */
public final class InMemoryDatabases {
    private final Map<String, List<Block>> tables = new ConcurrentHashMap<>();

    private final Map<String, TableProperties> properties = new ConcurrentHashMap<>();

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

    Set<String> tables(Object dbms) {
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
                    case "ensureConnected" -> true;
                    default -> throw new UnsupportedOperationException(method.getName());
                });
    }

    private boolean write(Object dbms, Write write) {
        write.rows().forEach(tables.computeIfAbsent(dbms + "." + write.table(), name -> new ArrayList<>())::add);
        return true;
    }

    private ScanReport scan(Object dbms, Fragment fragment, Cancellation cancellation, BlockSink sink) {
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
