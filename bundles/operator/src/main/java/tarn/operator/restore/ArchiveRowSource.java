package tarn.operator.restore;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tarn.api.change.TableChanges;
import tarn.api.data.Block;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Schema;
import tarn.api.data.Vector;
import tarn.api.load.RowIntake;
import tarn.api.node.Home;
import tarn.api.recovery.CommitRecords;
import tarn.api.store.BatchId;
import tarn.api.store.DatabaseCatalog;
import tarn.api.store.DropRecord;
import tarn.api.store.Receipt;
import tarn.api.store.RepairSource;
import tarn.api.store.RowSpan;
import tarn.columns.vector.BlockOps;
import tarn.operator.archive.ArchiveIndex;
import tarn.operator.archive.ArchiveReader;
import tarn.operator.archive.RecentCommitLog;
import tarn.operator.archive.RestorableRows;
import tarn.operator.batch.StampedRows;

/** Supplies damaged rows and lost receipts from the archive and the log of recent commits. */
@Component(immediate = true, service = RepairSource.class)
public final class ArchiveRowSource implements RepairSource {
    private static final Logger LOG = LoggerFactory.getLogger(ArchiveRowSource.class);

    private final DatabaseCatalog databases;
    private final CommitRecords records;
    private final TableChanges changes;
    private final RowIntake intake;
    private final ArchiveIndex index;
    private final RecentCommitLog recentCommits;

    @Activate
    public ArchiveRowSource(
            @Reference DatabaseCatalog databases,
            @Reference CommitRecords records,
            @Reference TableChanges changes,
            @Reference Home home,
            @Reference RowIntake intake) {
        this.databases = databases;
        this.records = records;
        this.changes = changes;
        this.intake = intake;
        this.index = new ArchiveIndex(records, home);
        this.recentCommits = new RecentCommitLog(records);
    }

    /** The coverage is always partial: the archive can be pruned or turned off, and has only this member's rows. */
    @Override
    public Coverage read(String dbms, String table, RowSpan span, List<Column> columns, Consumer<Block> reader) {
        List<DropRecord> drops = databases.drops(dbms, table);
        Schema wanted = new Schema(columns);
        RowCorrections corrections = new RowCorrections(databases, records, dbms, table);
        corrections.withholdOnly(changes.staleRows(dbms, table, columns));
        Consumer<RestorableRows> visitor = copy -> {
            if (copy.table().equals(table) && copy.upTo() >= span.first() && copy.after() < span.last()) {
                read(copy, sent -> {
                    Block block = corrections.apply(copy, sent).block();
                    int[] rows = liveRows(dbms, copy, block, span, drops, corrections.stored());
                    if (rows.length > 0) {
                        reader.accept(BlockOps.conform(BlockOps.take(block, rows, rows.length), wanted));
                    }
                });
            }
        };
        try (ArchiveReader archive = new ArchiveReader(dbms, index, intake)) {
            // Recent commits come first, since they hold the stored rows exactly and need no parsing.
            recentCommits.read(dbms, visitor);
            archive.forEachPiece(
                    file -> file.table().equals(table) && file.upTo() >= span.first() && file.after() < span.last(),
                    visitor);
        } catch (IOException failure) {
            LOG.warn("Cannot read the archive's index of {}: {}", dbms, failure.toString());
        }
        return Coverage.PARTIAL;
    }

    @Override
    public boolean readReceipts(String dbms, String table, Consumer<Receipt> reader) {
        try (ArchiveReader archive = new ArchiveReader(dbms, index, intake)) {
            archive.forEachReceipt(table, (receipt, hasFile) -> {
                // A batch with no file and no placeholder receipt may be lost, so it must load if it is resent.
                if (hasFile || databases.receipt(dbms, receipt.batch()).isPresent()) {
                    reader.accept(receipt);
                }
            });
            recentCommits.read(
                    dbms,
                    copy -> copy.receipts().stream()
                            .filter(receipt -> receipt.table().equals(table))
                            .forEach(reader));
        } catch (IOException failure) {
            LOG.warn("Cannot read the archive's index of {}: {}", dbms, failure.toString());
        }
        return true;
    }

    @Override
    public boolean isFallback() {
        return true;
    }

    /** Neither the archive nor the log of recent commits is synced, so either may lack the last rows. */
    @Override
    public boolean canRefill(String dbms) {
        return false;
    }

    private static void read(RestorableRows rows, Consumer<Block> reader) {
        try {
            rows.source().read(reader);
        } catch (IOException | UncheckedIOException failure) {
            LOG.warn("Cannot read archived rows of {}: {}", rows.table(), failure.toString());
        }
    }

    /** The positions of the rows in the span, except those that were dropped or deleted as duplicates. */
    private int[] liveRows(
            String dbms, RestorableRows copy, Block block, RowSpan span, List<DropRecord> drops, Schema stored) {
        long[] rowIds = StampedRows.longValues(block, Column.ROW_ID);
        long[] batches = StampedRows.longValues(block, Column.TSD_ID);
        DropRecord.PartitionRange times = span.times();
        IntPredicate wanted = row -> rowIds[row] >= span.first() && rowIds[row] <= span.last();
        if (times != null) {
            wanted = wanted.and(inTimeRange(block.find(times.column()), times));
        }
        IntStream rows = IntStream.range(0, block.rows()).filter(wanted);
        for (DropRecord drop : drops) {
            long frontier = drop.frontier().getOrDefault(copy.origin(), 0L);
            if (frontier > copy.after()) {
                DropRecord.PartitionRange range = drop.range();
                IntPredicate inRange = range == null
                        ? row -> true
                        : inTimeRange(
                                stored.timesOf(range.column()).map(block::find).orElse(null), range);
                rows = IntStream.of(rows.filter(row -> rowIds[row] > frontier || !inRange.test(row))
                        .toArray());
            }
        }
        Map<Long, Boolean> liveByBatch = new HashMap<>();
        return rows.filter(row -> liveByBatch.computeIfAbsent(
                        batches[row], id -> isLiveBatch(dbms, new BatchId(copy.origin(), id))))
                .toArray();
    }

    private boolean isLiveBatch(String dbms, BatchId batch) {
        return databases
                .receipt(dbms, batch)
                .filter(receipt -> !receipt.notes().containsKey(Receipt.SAME_AS))
                .isPresent();
    }

    private static IntPredicate inTimeRange(@Nullable Vector times, DropRecord.PartitionRange range) {
        return row -> times != null
                && times.type() == ColumnType.TIMESTAMP
                && times.get(row) instanceof Long time
                && time >= range.from()
                && time < range.to();
    }
}
