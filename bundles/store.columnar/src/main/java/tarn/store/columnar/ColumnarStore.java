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
import tarn.api.store.ColumnRewrite;
import tarn.api.store.DamageReport;
import tarn.api.store.Database;
import tarn.api.store.Receipt;
import tarn.api.store.RepairResult;
import tarn.api.store.RepairSource;
import tarn.api.store.Store;
import tarn.api.store.VerificationResult;
import tarn.api.store.Write;
import tarn.api.wiring.Switchboard;
import tarn.columns.vector.BlockOps;
import tarn.columns.vector.RowSelection;
import tarn.jdbc.ReceiptTable;
import tarn.jdbc.ReceiptTableStore;
import tarn.kit.concurrent.ParallelRunner;
import tarn.store.columnar.chunk.Chunk;
import tarn.store.columnar.chunk.ChunkReader;
import tarn.store.columnar.chunk.PartCache;
import tarn.store.columnar.file.DamageTolerantRead;
import tarn.store.columnar.repair.BackgroundScrubber;
import tarn.store.columnar.repair.DatabaseRepairer;
import tarn.store.columnar.repair.DatabaseVerifier;
import tarn.store.columnar.scan.ChunkPruner;
import tarn.store.columnar.scan.TableScan;
import tarn.store.columnar.table.ColumnarDatabase;
import tarn.store.columnar.table.ColumnarTable;
import tarn.store.columnar.table.OpenDatabaseRegistry;

/** The default store. It keeps column chunks and their summaries as BLOBs in SQLite. */
@Component(immediate = true, service = Store.class)
public final class ColumnarStore extends ReceiptTableStore {
    /** Heap that the cache leaves to loads and queries. Their own budgets take most of a small heap. */
    private static final long RESERVED_HEAP_BYTES = 96L << 20;

    private static final int MAX_SCAN_ATTEMPTS = 16;

    private final PartCache cache;
    private final OpenDatabaseRegistry databases;
    private final DatabaseRepairer repairer;
    private final BackgroundScrubber scrubber;
    private final ParallelRunner runner = new ParallelRunner("scan");

    @Activate
    public ColumnarStore(@Reference Launch launch, @Reference Switchboard switchboard) {
        long heap = Runtime.getRuntime().maxMemory();
        long cacheBytes = Math.max(heap / 8, (heap - RESERVED_HEAP_BYTES) / 3);
        cache = new PartCache(launch.number("store.cache.bytes", cacheBytes));
        databases = new OpenDatabaseRegistry(switchboard, cache, runner);
        repairer = new DatabaseRepairer(databases, switchboard);
        scrubber = new BackgroundScrubber(databases, Duration.ofSeconds(launch.number("store.scrub.seconds", 86_400)));
    }

    /** Closes the files. In-memory databases stay open, for the bundle that replaces this one. */
    @Deactivate
    public void deactivate() {
        scrubber.close();
        databases.closeAll();
        runner.close();
    }

    @Override
    public String layout() {
        return "columns";
    }

    @Override
    public void open(Database database) {
        databases.get(database).deletions().finish();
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
    public void reclaimSpace(Database database) {
        ColumnarDatabase open = databases.get(database);
        open.reclaimSpace();
        open.deletions().finish();
    }

    @Override
    public Set<String> tables(Database database) {
        return databases.get(database).tableNames();
    }

    @Override
    public Optional<Schema> schema(Database database, String table) {
        return databases.get(database).schema(table);
    }

    @Override
    public void write(Database database, List<Write> writes) {
        databases.get(database).deletions().write(writes);
    }

    @Override
    public void alter(Database database, String table, ColumnRewrite rewrite, List<Receipt> receipts) {
        databases.get(database).alter(table, rewrite, receipts);
    }

    @Override
    public ScanReport scan(Database database, Fragment fragment, Cancellation cancellation, BlockSink sink) {
        ColumnarDatabase open = databases.get(database);
        return open.deletions().scan(fragment, sink, (own, ownSink) -> scanStored(open, own, cancellation, ownSink));
    }

    private ScanReport scanStored(ColumnarDatabase open, Fragment fragment, Cancellation cancellation, BlockSink sink) {
        AtomicBoolean started = new AtomicBoolean();
        BlockSink trackingSink = block -> {
            started.set(true);
            return sink.accept(block);
        };
        for (int attempt = 1; ; attempt++) {
            ColumnarTable table = open.table(fragment.table());
            if (table == null) {
                return ScanReport.NONE;
            }
            try (ColumnarTable.TableSnapshot snapshot = table.snapshot()) {
                table.parts().requireComplete(snapshot.state());
                return new TableScan(table.parts(), snapshot.state().rollupIndex(), cache, runner, cancellation)
                        .run(snapshot.state().chunkGroups(), fragment, trackingSink);
            } catch (TarnException failure) {
                // If only a summary or rollup is damaged, rebuild it and retry. Maintenance may already have rebuilt
                // it.
                if (failure.code() != ErrorCode.DAMAGED
                        || started.get()
                        || attempt == MAX_SCAN_ATTEMPTS
                        || !(open.rebuildSummaries(fragment.table())
                                || table.parts().damage().isEmpty())) {
                    throw failure;
                }
            }
        }
    }

    @Override
    public VerificationResult verify(Database database, Cancellation cancellation) {
        ColumnarDatabase open = databases.get(database);
        Map<String, Long> rows = new DatabaseVerifier(open, cancellation::check).run();
        return new VerificationResult(rows, open.damage());
    }

    @Override
    public List<DamageReport> damage(Database database) {
        return databases.damage(database);
    }

    @Override
    public boolean scanReadable(Database database, String name, Expr condition, List<Column> columns, BlockSink sink) {
        ColumnarDatabase open = databases.get(database);
        ColumnarTable table = open.table(name);
        if (table == null) {
            return true;
        }
        if (open.deletions().isUnfinished(name)) {
            return super.scanReadable(database, name, condition, columns, sink);
        }
        List<Expr.Ref> refs = ChunkReader.refs(columns);
        ChunkPruner pruner = new ChunkPruner(condition);
        try (ColumnarTable.TableSnapshot snapshot = table.snapshot()) {
            boolean allReadable = snapshot.state().listComplete();
            for (Chunk chunk : snapshot.state().chunks()) {
                ChunkReader reader = new ChunkReader(chunk, table.parts(), cache, ChunkReader.NO_CACHING);
                Optional<Block> rows = DamageTolerantRead.attempt(() -> {
                    RowSelection passing = pruner.select(reader);
                    return passing.count() == 0
                            ? BlockOps.of(0, List.of())
                            : BlockOps.conform(reader.take(refs, passing.rows(), passing.count()), new Schema(columns));
                });
                allReadable &= rows.isPresent();
                if (rows.isPresent() && rows.get().rows() > 0 && !sink.accept(rows.get())) {
                    break;
                }
            }
            return allReadable;
        }
    }

    @Override
    public List<RepairResult> repair(Database database, RepairSource source, boolean discard) {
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
    protected ReceiptTable receipts(Database database) {
        return databases.get(database).receipts();
    }

    @Override
    public boolean awaitsReceipts(Database database, String table) {
        return databases.get(database).lostReceipts().isAwaitingReceipts(table);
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

    /** Lets tests inspect a database and run its maintenance. */
    ColumnarDatabase openDatabase(Database database) {
        return databases.get(database);
    }
}
