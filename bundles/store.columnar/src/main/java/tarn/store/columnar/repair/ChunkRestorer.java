package tarn.store.columnar.repair;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiPredicate;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Rows;
import tarn.api.data.Schema;
import tarn.api.data.Vector;
import tarn.api.query.Expr;
import tarn.api.store.BatchId;
import tarn.api.store.DropRecord;
import tarn.api.store.Receipt;
import tarn.api.store.RepairResult;
import tarn.api.store.RepairSource;
import tarn.api.store.RepairSource.Coverage;
import tarn.api.store.RowSet;
import tarn.api.store.RowSpan;
import tarn.columns.vector.BlockOps;
import tarn.store.columnar.chunk.Chunk;
import tarn.store.columnar.chunk.ChunkReader;
import tarn.store.columnar.edit.EditSequence;
import tarn.store.columnar.file.ChunkListTotals;
import tarn.store.columnar.file.DamageTolerantRead;
import tarn.store.columnar.metadata.ChunkStats;
import tarn.store.columnar.metadata.ColumnRange;
import tarn.store.columnar.table.ChunkRewriter;
import tarn.store.columnar.table.ColumnarDatabase;
import tarn.store.columnar.table.ColumnarTable;
import tarn.store.columnar.table.TablePartReader;
import tarn.store.columnar.table.TableState;

/**
 * Restores one table's damaged rows from another copy. If a chunk's row ids are readable, it fetches only the damaged
 * columns, so two copies that are damaged in the same rows can repair each other. Otherwise it fetches the rows that
 * the receipts cover and that no intact chunk has. The caller holds the table's rewrite lock.
 */
final class ChunkRestorer {
    private final ColumnarDatabase database;
    private final ChunkRewriter rewriter;
    private final ColumnarTable table;
    private final RepairSource source;
    private final boolean discard;
    private final List<RepairResult> repairs = new ArrayList<>();

    /**
     * A snapshot of the row ids that can be read, and of the chunks whose row ids cannot.
     *
     * @param highWaterMarks those of rows, without the marks that count changes
     */
    private record RowInventory(
            TableState state, Map<Integer, Long> highWaterMarks, RowSet present, List<Chunk> unidentified) {
        /** A span that covers every row up to the high-water marks that is not present; empty if there is none. */
        Optional<RowSpan> gaps() {
            RowSet all = new RowSet();
            highWaterMarks.forEach((origin, last) -> all.addRange(origin, 1, last));
            RowSet absent = all.without(present);
            LongSummaryStatistics ends = new LongSummaryStatistics();
            absent.lastRowIds().forEach((origin, last) -> {
                ends.accept(absent.next(origin, 0));
                ends.accept(last);
            });
            return absent.isEmpty() ? Optional.empty() : Optional.of(new RowSpan(ends.getMin(), ends.getMax(), null));
        }

        void addPresent(Block ids) {
            if (EditSequence.hasIds(ids)) {
                present.addRowsOf(ids);
            }
        }
    }

    ChunkRestorer(ColumnarDatabase database, ColumnarTable table, RepairSource source, boolean discard) {
        this.database = database;
        this.rewriter = database.rewriter();
        this.table = table;
        this.source = source;
        this.discard = discard;
    }

    List<RepairResult> run() {
        boolean mustAppend = !table.state().listComplete();
        for (Chunk chunk : table.parts().damaged(TablePartReader.DamageKind.ROWS)) {
            if (rewriter.rewrite(table, chunk)) {
                report(chunk.rows(), OptionalLong.of(0), Coverage.WHOLE);
            } else {
                Optional<Block> ids = read(chunk, RowSet.ID_COLUMNS);
                if (ids.isPresent()) {
                    restoreColumns(chunk, ids.get());
                } else {
                    mustAppend = mustAppend || !restoreRows(chunk);
                }
            }
        }
        if (mustAppend) {
            restoreByAppending();
        }
        return repairs;
    }

    private void restoreColumns(Chunk chunk, Block ids) {
        List<Column> intact = new ArrayList<>();
        List<Column> wanted = new ArrayList<>(RowSet.ID_COLUMNS);
        for (Column column : table.state().schema().columns()) {
            if (!RowSet.ID_COLUMNS.contains(column)) {
                (read(chunk, List.of(column)).isPresent() ? intact : wanted).add(column);
            }
        }
        Map<OriginRowId, Integer> rowsById = new HashMap<>();
        Map<Integer, LongSummaryStatistics> spans = new HashMap<>();
        for (int row = 0; row < ids.rows(); row++) {
            OriginRowId id = OriginRowId.of(ids, row);
            if (id != null) {
                rowsById.put(id, row);
                spans.computeIfAbsent(id.origin(), origin -> new LongSummaryStatistics())
                        .accept(id.number());
            }
        }
        int[] fetchedIndex = new int[chunk.rows()];
        Arrays.fill(fetchedIndex, -1);
        AtomicInteger count = new AtomicInteger();
        List<Block> fetched = new ArrayList<>();
        Coverage coverage = spans.isEmpty() ? Coverage.PARTIAL : Coverage.WHOLE;
        for (LongSummaryStatistics span : spans.values()) {
            Coverage spanCoverage =
                    fetch(new RowSpan(span.getMin(), span.getMax(), null), wanted, fetched::add, (block, row) -> {
                        Integer position = rowsById.remove(OriginRowId.of(block, row));
                        if (position != null) {
                            fetchedIndex[position] = count.getAndIncrement();
                        }
                        return position != null;
                    });
            coverage = spanCoverage == Coverage.WHOLE || coverage == Coverage.UNREACHED ? coverage : spanCoverage;
        }
        int[] kept = IntStream.range(0, chunk.rows())
                .filter(row -> fetchedIndex[row] >= 0)
                .toArray();
        if (!isAcceptable(kept.length == chunk.rows(), coverage)) {
            return;
        }
        Block own = BlockOps.take(read(chunk, intact).orElseThrow(), kept, kept.length);
        Block others = BlockOps.take(
                BlockOps.concat(fetched, new Schema(wanted)),
                IntStream.of(kept).map(row -> fetchedIndex[row]).toArray(),
                kept.length);
        rewriter.replaceRows(
                table,
                chunk,
                new Block(
                        kept.length,
                        Stream.concat(others.names().stream(), own.names().stream())
                                .toList(),
                        Stream.concat(others.vectors().stream(), own.vectors().stream())
                                .toList()));
        report(kept.length, OptionalLong.of((long) chunk.rows() - kept.length), coverage);
    }

    /**
     * Restores a chunk whose row ids are unreadable. Returns false if its rows cannot be told apart from other missing
     * rows.
     */
    private boolean restoreRows(Chunk chunk) {
        ColumnRange ids = chunk.stats().rowIds();
        if (!(ids.min() instanceof Long first && ids.max() instanceof Long last)) {
            return false;
        }
        RowInventory inventory = takeInventory(first, last);
        if (inventory.unidentified().size() > 1) {
            return false;
        }
        List<Block> fetched = new ArrayList<>();
        AtomicInteger count = new AtomicInteger();
        Coverage coverage = fetchMissing(new RowSpan(first, last, timeRange(chunk)), inventory, block -> {
            if (count.addAndGet(block.rows()) <= chunk.rows()) {
                fetched.add(block);
            }
        });
        if (count.get() <= chunk.rows() && isAcceptable(count.get() == chunk.rows(), coverage)) {
            rewriter.replaceRows(
                    table, chunk, BlockOps.concat(fetched, inventory.state().schema()));
            report(count.get(), OptionalLong.of((long) chunk.rows() - count.get()), coverage);
        }
        return count.get() <= chunk.rows();
    }

    /** Appends the missing rows to the table. Their positions are unknown, and they may not all fit in memory. */
    private void restoreByAppending() {
        RowInventory inventory = takeInventory(Long.MIN_VALUE, Long.MAX_VALUE);
        ChunkListTotals totals = inventory.state().totals();
        long expected = inventory.state().unlistedRows()
                + ChunkListTotals.of(inventory.unidentified()).rows();
        Optional<RowSpan> gaps = inventory.gaps();
        AtomicLong count = new AtomicLong();
        AtomicReference<Coverage> coverage =
                new AtomicReference<>(inventory.highWaterMarks().isEmpty() ? Coverage.PARTIAL : Coverage.WHOLE);
        Rows rows = reader -> gaps.ifPresent(span -> coverage.set(fetchMissing(span, inventory, block -> {
            count.addAndGet(block.rows());
            reader.accept(block);
        })));
        BooleanSupplier shouldCommit = () -> (discard || expected >= 0)
                && isAcceptable(totals.trusted() && count.get() == expected, Objects.requireNonNull(coverage.get()));
        if (rewriter.appendRestoredRows(table, inventory.unidentified(), rows, shouldCommit)) {
            boolean counted = totals.trusted() || coverage.get() == Coverage.WHOLE;
            report(
                    count.get(),
                    counted ? OptionalLong.of(Math.max(0, expected - count.get())) : OptionalLong.empty(),
                    Objects.requireNonNull(coverage.get()));
        }
    }

    private boolean isAcceptable(boolean allFound, Coverage coverage) {
        return allFound || coverage == Coverage.WHOLE || (discard && coverage == Coverage.PARTIAL);
    }

    /** Reads the row ids of the chunks that may overlap the given range. */
    private RowInventory takeInventory(long first, long last) {
        RowInventory inventory = database.file()
                .withWriteLock(() -> new RowInventory(
                        table.state(),
                        new TreeMap<>(database.receipts().lastRowIds(table.name())).tailMap(0),
                        new RowSet(),
                        new ArrayList<>()));
        for (Chunk chunk : inventory.state().chunks()) {
            ColumnRange ids = chunk.stats().rowIds();
            if (!(ids.min() instanceof Long min && ids.max() instanceof Long max) || (min <= last && max >= first)) {
                read(chunk, RowSet.ID_COLUMNS)
                        .ifPresentOrElse(
                                inventory::addPresent,
                                () -> inventory.unidentified().add(chunk));
            }
        }
        return inventory;
    }

    /**
     * Skips rows above the high-water marks, which replication brings, and rows of batches that were removed as
     * duplicates.
     */
    private Coverage fetchMissing(RowSpan span, RowInventory inventory, Consumer<Block> reader) {
        Map<BatchId, Boolean> duplicates = new HashMap<>();
        Coverage coverage = fetch(span, inventory.state().schema().columns(), reader, (block, row) -> {
            OriginRowId id = OriginRowId.of(block, row);
            Vector batches = block.find(Column.TSD_ID.name());
            return id != null
                    && id.number() <= inventory.highWaterMarks().getOrDefault(id.origin(), 0L)
                    && id.addTo(inventory.present())
                    && !(batches != null
                            && batches.get(row) instanceof Long batch
                            && duplicates.computeIfAbsent(new BatchId(id.origin(), batch), this::isDuplicate));
        });
        return inventory.highWaterMarks().isEmpty() ? Coverage.PARTIAL : coverage;
    }

    private boolean isDuplicate(BatchId batch) {
        return database.receipts()
                .find(batch)
                .filter(receipt -> receipt.rows() == 0 && receipt.notes().containsKey(Receipt.SAME_AS))
                .isPresent();
    }

    private Coverage fetch(
            RowSpan span, List<Column> columns, Consumer<Block> reader, BiPredicate<Block, Integer> wanted) {
        return source.read(database.file().name(), table.name(), span, columns, block -> {
            int[] rows = IntStream.range(0, block.rows())
                    .filter(row -> wanted.test(block, row))
                    .toArray();
            if (rows.length > 0) {
                reader.accept(BlockOps.take(block, rows, rows.length));
            }
        });
    }

    private DropRecord.@Nullable PartitionRange timeRange(Chunk chunk) {
        ChunkStats stats = chunk.stats();
        return table.state().schema().columns().contains(new Column(stats.timeColumn(), ColumnType.TIMESTAMP))
                        && !stats.times().mayBeNull()
                        && stats.times().min() instanceof Long min
                        && stats.times().max() instanceof Long max
                ? new DropRecord.PartitionRange(stats.timeColumn(), min, max + 1)
                : null;
    }

    private Optional<Block> read(Chunk chunk, List<Column> columns) {
        List<Expr.Ref> refs = ChunkReader.refs(columns);
        return DamageTolerantRead.attempt(() -> rewriter.reader(table, chunk).columns(refs));
    }

    private void report(long restored, OptionalLong lost, Coverage coverage) {
        String suffix = lost.isEmpty()
                ? ", and any others that were missing were discarded"
                : lost.getAsLong() == 0
                        ? ""
                        : coverage == Coverage.WHOLE
                                ? ", and " + lost.getAsLong()
                                        + " were discarded because the replicas no longer hold them"
                                : ", and " + lost.getAsLong() + " were discarded";
        repairs.add(new RepairResult(
                table.name(),
                restored,
                lost.orElse(0),
                "Table %s is repaired: %d rows were restored%s."
                        .formatted(table.parts().qualifiedName(), restored, suffix)));
    }
}
