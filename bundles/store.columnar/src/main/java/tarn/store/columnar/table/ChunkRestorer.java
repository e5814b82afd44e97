package tarn.store.columnar.table;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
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
import tarn.api.store.Drop;
import tarn.api.store.Receipt;
import tarn.api.store.Repair;
import tarn.api.store.RowSource;
import tarn.api.store.RowSource.Coverage;
import tarn.api.store.RowSpan;
import tarn.columns.compute.Blocks;
import tarn.store.columnar.chunk.Chunk;
import tarn.store.columnar.chunk.Outline;
import tarn.store.columnar.chunk.Range;
import tarn.store.columnar.file.ChunkListTally;
import tarn.store.columnar.table.RowIdSet.RowId;

/**
 * Replaces one table's damaged rows with another copy's. Where a chunk's row ids can be read, it fetches only the damaged
 * columns, so two copies with damage in the same rows mend each other. Otherwise it fetches the rows that the receipts
 * promise and no sound chunk has. The caller holds the table's rewriting lock.
 */
final class ChunkRestorer {
    private static final List<Column> IDS = List.of(Column.ROW_ID, Column.TSD_NAME);

    private final OpenDatabase database;
    private final Rewriter rewriter;
    private final Table table;
    private final RowSource source;
    private final boolean discard;
    private final List<Repair> repairs = new ArrayList<>();

    /** The rows that sound ids account for, and the chunks whose ids cannot be read, at one moment. */
    private record Census(TableState state, Map<Integer, Long> holdings, RowIdSet present, List<Chunk> unidentified) {}

    ChunkRestorer(OpenDatabase database, Table table, RowSource source, boolean discard) {
        this.database = database;
        this.rewriter = database.rewriter();
        this.table = table;
        this.source = source;
        this.discard = discard;
    }

    List<Repair> run() {
        boolean scattered = !table.state().listWhole();
        for (Chunk chunk : table.parts().damaged(TableParts.Harm.ROWS)) {
            if (rewriter.renew(table, chunk)) {
                report(chunk.rows(), OptionalLong.of(0), Coverage.WHOLE);
            } else {
                Optional<Block> ids = read(chunk, IDS);
                if (ids.isPresent()) {
                    restoreColumns(chunk, ids.get());
                } else {
                    scattered = scattered || !restoreRows(chunk);
                }
            }
        }
        if (scattered) {
            restoreScattered();
        }
        return repairs;
    }

    private void restoreColumns(Chunk chunk, Block ids) {
        List<Column> sound = new ArrayList<>();
        List<Column> wanted = new ArrayList<>(IDS);
        for (Column column : table.state().schema().columns()) {
            if (!IDS.contains(column)) {
                (read(chunk, List.of(column)).isPresent() ? sound : wanted).add(column);
            }
        }
        Map<RowId, Integer> places = new HashMap<>();
        Map<Integer, LongSummaryStatistics> spans = new HashMap<>();
        for (int row = 0; row < ids.rows(); row++) {
            RowId id = RowId.of(ids, row);
            if (id != null) {
                places.put(id, row);
                spans.computeIfAbsent(id.origin(), origin -> new LongSummaryStatistics())
                        .accept(id.number());
            }
        }
        int[] fetchedAs = new int[chunk.rows()];
        Arrays.fill(fetchedAs, -1);
        AtomicInteger count = new AtomicInteger();
        List<Block> fetched = new ArrayList<>();
        Coverage coverage = spans.isEmpty() ? Coverage.PARTIAL : Coverage.WHOLE;
        for (LongSummaryStatistics span : spans.values()) {
            Coverage given =
                    fetch(new RowSpan(span.getMin(), span.getMax(), null), wanted, fetched::add, (block, row) -> {
                        Integer place = places.remove(RowId.of(block, row));
                        if (place != null) {
                            fetchedAs[place] = count.getAndIncrement();
                        }
                        return place != null;
                    });
            coverage = given == Coverage.WHOLE || coverage == Coverage.UNREACHED ? coverage : given;
        }
        int[] kept = IntStream.range(0, chunk.rows())
                .filter(row -> fetchedAs[row] >= 0)
                .toArray();
        if (!acceptable(kept.length == chunk.rows(), coverage)) {
            return;
        }
        Block own = Blocks.take(read(chunk, sound).orElseThrow(), kept, kept.length);
        Block others = Blocks.take(
                Blocks.concat(fetched, new Schema(wanted)),
                IntStream.of(kept).map(row -> fetchedAs[row]).toArray(),
                kept.length);
        rewriter.refill(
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

    /** Returns false if the chunk's rows cannot be told from other missing ones. */
    private boolean restoreRows(Chunk chunk) {
        Range ids = chunk.outline().rowIds();
        if (!(ids.least() instanceof Long first && ids.greatest() instanceof Long last)) {
            return false;
        }
        Census census = census(first, last);
        if (census.unidentified().size() > 1) {
            return false;
        }
        List<Block> fetched = new ArrayList<>();
        AtomicInteger count = new AtomicInteger();
        Coverage coverage = fetchAbsent(new RowSpan(first, last, times(chunk)), census, block -> {
            if (count.addAndGet(block.rows()) <= chunk.rows()) {
                fetched.add(block);
            }
        });
        if (count.get() <= chunk.rows() && acceptable(count.get() == chunk.rows(), coverage)) {
            rewriter.refill(table, chunk, Blocks.concat(fetched, census.state().schema()));
            report(count.get(), OptionalLong.of((long) chunk.rows() - count.get()), coverage);
        }
        return count.get() <= chunk.rows();
    }

    /** The rows may be too many for memory, and have no place to go back to, so they are added at the end. */
    private void restoreScattered() {
        Census census = census(Long.MIN_VALUE, Long.MAX_VALUE);
        ChunkListTally tally = census.state().tally();
        long expected = tally.rows()
                - ChunkListTally.of(census.state().chunks()).rows()
                + ChunkListTally.of(census.unidentified()).rows();
        Optional<RowSpan> gaps = census.present().gaps(census.holdings());
        AtomicLong count = new AtomicLong();
        AtomicReference<Coverage> coverage =
                new AtomicReference<>(census.holdings().isEmpty() ? Coverage.PARTIAL : Coverage.WHOLE);
        Rows rows = reader -> gaps.ifPresent(span -> coverage.set(fetchAbsent(span, census, block -> {
            count.addAndGet(block.rows());
            reader.accept(block);
        })));
        BooleanSupplier wanted = () -> (discard || expected >= 0)
                && acceptable(tally.trusted() && count.get() == expected, Objects.requireNonNull(coverage.get()));
        if (rewriter.complete(table, census.unidentified(), rows, wanted)) {
            boolean counted = tally.trusted() || coverage.get() == Coverage.WHOLE;
            report(
                    count.get(),
                    counted ? OptionalLong.of(Math.max(0, expected - count.get())) : OptionalLong.empty(),
                    Objects.requireNonNull(coverage.get()));
        }
    }

    private boolean acceptable(boolean allFound, Coverage coverage) {
        return allFound || coverage == Coverage.WHOLE || (discard && coverage == Coverage.PARTIAL);
    }

    /** Looks at the chunks that may have row ids between two numbers. */
    private Census census(long first, long last) {
        Census census = database.file()
                .exclusively(() -> new Census(
                        table.state(),
                        database.receipts().lastRowIds(table.name()),
                        new RowIdSet(),
                        new ArrayList<>()));
        for (Chunk chunk : census.state().chunks()) {
            Range ids = chunk.outline().rowIds();
            if (!(ids.least() instanceof Long least && ids.greatest() instanceof Long greatest)
                    || (least <= last && greatest >= first)) {
                read(chunk, IDS)
                        .ifPresentOrElse(
                                census.present()::addAll,
                                () -> census.unidentified().add(chunk));
            }
        }
        return census;
    }

    /** Rows past the holdings are left to replication, and those of a file that counts under another batch stay out. */
    private Coverage fetchAbsent(RowSpan span, Census census, Consumer<Block> reader) {
        Map<BatchId, Boolean> repeats = new HashMap<>();
        Coverage coverage = fetch(span, census.state().schema().columns(), reader, (block, row) -> {
            RowId id = RowId.of(block, row);
            Vector batches = block.find(Column.TSD_ID.name());
            return id != null
                    && id.number() <= census.holdings().getOrDefault(id.origin(), 0L)
                    && census.present().add(id)
                    && !(batches != null
                            && batches.get(row) instanceof Long batch
                            && repeats.computeIfAbsent(new BatchId(id.origin(), batch), this::isRepeat));
        });
        return census.holdings().isEmpty() ? Coverage.PARTIAL : coverage;
    }

    private boolean isRepeat(BatchId batch) {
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
                reader.accept(Blocks.take(block, rows, rows.length));
            }
        });
    }

    private Drop.@Nullable Range times(Chunk chunk) {
        Outline outline = chunk.outline();
        return table.state().schema().columns().contains(new Column(outline.timeColumn(), ColumnType.TIMESTAMP))
                        && !outline.times().mayBeNull()
                        && outline.times().least() instanceof Long least
                        && outline.times().greatest() instanceof Long greatest
                ? new Drop.Range(outline.timeColumn(), least, greatest + 1)
                : null;
    }

    private Optional<Block> read(Chunk chunk, List<Column> columns) {
        List<Expr.Ref> refs = columns.stream()
                .map(column -> new Expr.Ref(column.name(), column.type()))
                .toList();
        return Damaged.unless(() -> rewriter.reader(table, chunk).columns(refs));
    }

    private void report(long restored, OptionalLong lost, Coverage coverage) {
        String rest = lost.isEmpty()
                ? ", and any others that were missing are given up"
                : lost.getAsLong() == 0
                        ? ""
                        : coverage == Coverage.WHOLE
                                ? ", and " + lost.getAsLong() + " were discarded that the replicas no longer hold"
                                : ", and " + lost.getAsLong() + " were discarded";
        repairs.add(new Repair(
                table.name(),
                restored,
                lost.orElse(0),
                "Table %s is repaired: %d rows were restored%s."
                        .formatted(table.parts().qualifiedName(), restored, rest)));
    }
}
