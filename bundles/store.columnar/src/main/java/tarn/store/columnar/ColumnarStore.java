package tarn.store.columnar;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import tarn.api.command.Cancellation;
import tarn.api.data.Block;
import tarn.api.data.BlockSink;
import tarn.api.data.Column;
import tarn.api.data.Schema;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.node.Launch;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.ScanReport;
import tarn.api.store.Damage;
import tarn.api.store.Database;
import tarn.api.store.Receipt;
import tarn.api.store.Repair;
import tarn.api.store.RowSource;
import tarn.api.store.Store;
import tarn.api.store.Verification;
import tarn.api.store.Write;
import tarn.api.wiring.Switchboard;
import tarn.columns.compute.Blocks;
import tarn.columns.compute.Selection;
import tarn.jdbc.ReceiptStore;
import tarn.jdbc.Receipts;
import tarn.kit.Crew;
import tarn.store.columnar.chunk.Chunk;
import tarn.store.columnar.chunk.ChunkReader;
import tarn.store.columnar.chunk.PartCache;
import tarn.store.columnar.scan.Remainder;
import tarn.store.columnar.scan.Scan;
import tarn.store.columnar.scan.Sieve;
import tarn.store.columnar.table.Damaged;
import tarn.store.columnar.table.OpenDatabase;
import tarn.store.columnar.table.Table;
import tarn.store.columnar.table.Verifier;

/** The default store: column chunks and their summaries, as BLOBs in SQLite. */
@Component(immediate = true, service = Store.class)
public final class ColumnarStore extends ReceiptStore {
    /** Loads and queries have budgets of their own, which take most of a small heap. */
    private static final long HEAP_LEFT_ALONE = 96L << 20;

    private static final int MOST_ATTEMPTS = 16;

    private final PartCache cache;
    private final OpenDatabases databases;
    private final FileRepairer repairer;
    private final Scrubber scrubber;
    private final Crew crew = new Crew("scan");

    @Activate
    public ColumnarStore(@Reference Launch launch, @Reference Switchboard switchboard) {
        long heap = Runtime.getRuntime().maxMemory();
        long share = Math.max(heap / 8, (heap - HEAP_LEFT_ALONE) / 3);
        cache = new PartCache(launch.number("store.cache.bytes", share));
        databases = new OpenDatabases(switchboard, cache);
        repairer = new FileRepairer(databases, switchboard);
        scrubber = new Scrubber(databases, Duration.ofSeconds(launch.number("store.scrub.seconds", 86_400)));
    }

    /** Closes the files. Databases in memory stay, for this bundle's replacement. */
    @Deactivate
    public void deactivate() {
        scrubber.close();
        databases.closeAll();
        crew.close();
    }

    @Override
    public String layout() {
        return "columns";
    }

    @Override
    public void open(Database database) {
        databases.get(database);
    }

    @Override
    public void close(Database database) {
        databases.close(database);
    }

    @Override
    public void drop(Database database) {
        databases.drop(database);
    }

    @Override
    public Set<String> tables(Database database) {
        return databases.get(database).tableNames();
    }

    @Override
    public Optional<Schema> schema(Database database, String table) {
        return Optional.ofNullable(databases.get(database).table(table))
                .map(found -> found.state().schema());
    }

    @Override
    public void write(Database database, List<Write> writes) {
        databases.get(database).write(writes);
    }

    @Override
    public ScanReport scan(Database database, Fragment fragment, Cancellation cancellation, BlockSink sink) {
        OpenDatabase open = databases.get(database);
        AtomicBoolean begun = new AtomicBoolean();
        BlockSink watched = block -> {
            begun.set(true);
            return sink.accept(block);
        };
        for (int attempt = 1; ; attempt++) {
            Table table = open.table(fragment.table());
            if (table == null) {
                return ScanReport.NONE;
            }
            try (Table.Snapshot snapshot = table.snapshot()) {
                table.parts().requireWhole(snapshot.state());
                return new Scan(table.parts(), snapshot.state().rollups(), cache, crew, cancellation)
                        .run(snapshot.state().stretches(), fragment, watched);
            } catch (TarnException failure) {
                // Damage to a summary or rollup need not cost the query its answer. Upkeep may have got to it first.
                if (failure.code() != ErrorCode.DAMAGED
                        || begun.get()
                        || attempt == MOST_ATTEMPTS
                        || !(open.renewSummaries(fragment.table())
                                || table.parts().damage().isEmpty())) {
                    throw failure;
                }
            }
        }
    }

    @Override
    public Verification verify(Database database, Cancellation cancellation) {
        OpenDatabase open = databases.get(database);
        Map<String, Long> rows = new Verifier(open, cancellation::check).run();
        return new Verification(rows, open.damage());
    }

    @Override
    public List<Damage> damage(Database database) {
        return databases.damage(database);
    }

    @Override
    public boolean scanReadable(Database database, String name, Expr condition, List<Column> columns, BlockSink sink) {
        OpenDatabase open = databases.get(database);
        Table table = open.table(name);
        if (table == null) {
            return true;
        }
        List<Expr.Ref> refs = columns.stream()
                .map(column -> new Expr.Ref(column.name(), column.type()))
                .toList();
        Sieve sieve = new Sieve(condition);
        try (Table.Snapshot snapshot = table.snapshot()) {
            boolean all = snapshot.state().listWhole();
            for (Chunk chunk : snapshot.state().chunks()) {
                ChunkReader reader = new ChunkReader(chunk, table.parts(), cache, ChunkReader.LAST_READING);
                Optional<Block> rows = Damaged.unless(() -> {
                    Remainder remainder = sieve.remainder(reader);
                    Selection passing = remainder == null ? Selection.all(0) : remainder.select(reader);
                    return passing.count() == 0
                            ? Blocks.of(0, List.of())
                            : Blocks.conform(reader.take(refs, passing.rows(), passing.count()), new Schema(columns));
                });
                all &= rows.isPresent();
                if (rows.isPresent() && rows.get().rows() > 0 && !sink.accept(rows.get())) {
                    break;
                }
            }
            return all;
        }
    }

    @Override
    public List<Repair> repair(Database database, RowSource source, boolean discard) {
        return repairer.repair(database, source, discard);
    }

    @Override
    public long delete(Database database, String table, Expr condition, List<Receipt> receipts) {
        return databases.get(database).delete(table, condition, receipts);
    }

    @Override
    public void dropTable(Database database, String table) {
        databases.get(database).dropTable(table);
    }

    @Override
    protected Receipts receipts(Database database) {
        return databases.get(database).receipts();
    }

    @Override
    public boolean awaitsReceipts(Database database, String table) {
        return databases.get(database).lostReceipts().awaited(table);
    }

    @Override
    public String incarnation(Database database) {
        return databases.get(database).incarnation();
    }

    @Override
    public boolean backup(Database database, Path file) {
        databases.get(database).file().backup(file);
        return true;
    }

    /** The database behind a name, for tests that drive its upkeep. */
    OpenDatabase opened(Database database) {
        return databases.get(database);
    }
}
