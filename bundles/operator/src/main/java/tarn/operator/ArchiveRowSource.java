package tarn.operator;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tarn.api.data.Block;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Schema;
import tarn.api.data.Vector;
import tarn.api.load.Intake;
import tarn.api.node.Home;
import tarn.api.store.BatchId;
import tarn.api.store.CommitRecords;
import tarn.api.store.Databases;
import tarn.api.store.Drop;
import tarn.api.store.Receipt;
import tarn.api.store.RowSource;
import tarn.api.store.RowSpan;
import tarn.columns.compute.Blocks;

/** Gives damaged rows and lost receipts back from the archive and the latest commits. */
@Component(immediate = true, service = RowSource.class)
public final class ArchiveRowSource implements RowSource {
    private static final Logger LOG = LoggerFactory.getLogger(ArchiveRowSource.class);

    private final Databases databases;
    private final Intake intake;
    private final ArchiveIndex index;
    private final RecentCommits recent;

    @Activate
    public ArchiveRowSource(
            @Reference Databases databases,
            @Reference CommitRecords records,
            @Reference Home home,
            @Reference Intake intake) {
        this.databases = databases;
        this.intake = intake;
        this.index = new ArchiveIndex(records, home);
        this.recent = new RecentCommits(records);
    }

    /** Never claims to be whole: the archive can be pruned or turned off, and has only this member's rows. */
    @Override
    public Coverage read(String dbms, String table, RowSpan span, List<Column> columns, Consumer<Block> reader) {
        List<Drop> drops = databases.drops(dbms, table);
        Schema wanted = new Schema(columns);
        Consumer<RestorableRows> offer = copy -> {
            if (copy.table().equals(table) && copy.upTo() >= span.first() && copy.after() < span.last()) {
                read(copy, block -> {
                    int[] rows = stillStored(dbms, copy, block, span, drops);
                    if (rows.length > 0) {
                        reader.accept(Blocks.conform(Blocks.take(block, rows, rows.length), wanted));
                    }
                });
            }
        };
        try (ArchiveReader archive = new ArchiveReader(dbms, index, intake)) {
            // These come first, since they are the very rows that were stored.
            recent.read(dbms, offer);
            archive.list(offer);
        } catch (IOException failure) {
            LOG.warn("Cannot read the archive's index of {}: {}", dbms, failure.toString());
        }
        return Coverage.PARTIAL;
    }

    @Override
    public boolean readReceipts(String dbms, String table, Consumer<Receipt> reader) {
        try {
            index.read(dbms, batch -> {
                // With neither its file nor a stand-in, a batch may be lost, and must load if it is sent again.
                if (batch.receipt().table().equals(table)
                        && (Files.exists(index.fileOf(batch))
                                || databases
                                        .receipt(dbms, batch.receipt().batch())
                                        .isPresent())) {
                    reader.accept(batch.receipt());
                }
            });
            recent.read(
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

    /** Neither the archive nor the record of commits is synced, so they cannot show that they have the last rows. */
    @Override
    public boolean canRefill(String dbms) {
        return false;
    }

    private static void read(RestorableRows rows, Consumer<Block> reader) {
        try {
            rows.copy().read(reader);
        } catch (IOException | UncheckedIOException failure) {
            LOG.warn("Cannot read archived rows of {}: {}", rows.table(), failure.toString());
        }
    }

    /** The rows in the span, less those that were dropped or gave way to another copy of their file. */
    private int[] stillStored(String dbms, RestorableRows copy, Block block, RowSpan span, List<Drop> drops) {
        long[] rowIds = StampedRows.numbers(block, Column.ROW_ID);
        long[] batches = StampedRows.numbers(block, Column.TSD_ID);
        Drop.Range times = span.times();
        IntPredicate wanted = row -> rowIds[row] >= span.first() && rowIds[row] <= span.last();
        if (times != null) {
            wanted = wanted.and(within(block, times));
        }
        IntStream rows = IntStream.range(0, block.rows()).filter(wanted);
        for (Drop drop : drops) {
            long frontier = drop.frontier().getOrDefault(copy.origin(), 0L);
            if (frontier > copy.after()) {
                Drop.Range range = drop.range();
                IntPredicate inRange = range == null ? row -> true : within(block, range);
                rows = IntStream.of(rows.filter(row -> rowIds[row] > frontier || !inRange.test(row))
                        .toArray());
            }
        }
        Map<Long, Boolean> counted = new HashMap<>();
        return rows.filter(row ->
                        counted.computeIfAbsent(batches[row], id -> counts(dbms, new BatchId(copy.origin(), id))))
                .toArray();
    }

    private boolean counts(String dbms, BatchId batch) {
        return databases
                .receipt(dbms, batch)
                .filter(receipt -> !receipt.notes().containsKey(Receipt.SAME_AS))
                .isPresent();
    }

    private static IntPredicate within(Block block, Drop.Range range) {
        Vector times = block.find(range.column());
        return row -> times != null
                && times.type() == ColumnType.TIMESTAMP
                && times.get(row) instanceof Long time
                && time >= range.from()
                && time < range.to();
    }
}
