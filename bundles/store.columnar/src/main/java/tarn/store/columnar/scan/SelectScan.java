package tarn.store.columnar.scan;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.api.data.BlockSink;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.Sort;
import tarn.columns.compute.Blocks;
import tarn.columns.compute.Evaluator;
import tarn.columns.compute.MemoryBudget;
import tarn.columns.compute.Selection;
import tarn.columns.compute.Sorter;
import tarn.kit.Crew;
import tarn.store.columnar.chunk.Chunk;
import tarn.store.columnar.chunk.ChunkReader;
import tarn.store.columnar.chunk.Range;
import tarn.store.columnar.chunk.Stretch;

/**
 * Selects rows. With an order on a number or a time, chunks are visited best first: a limit then needs only the first few
 * of them, and chunks that do not overlap are sorted apart, so a whole table can stream out in time order.
 */
final class SelectScan {
    /** The cores stop to hand over their results when they have this much. */
    private static final long BYTES_PER_ROUND = 2 << 20;

    private final Scan scan;
    private final @Nullable Expr filter;
    private final Fragment.Select select;
    private final BlockSink sink;
    private final Set<Expr.Ref> columns;
    private final @Nullable Sieve[] sieves = new Sieve[Crew.SIZE];
    private final @Nullable Leading leading;
    private long rowsLeft;

    /** The first sort key, if it is a column whose range in a chunk can be known. */
    private record Leading(Expr.Ref column, Ranking ranking) {}

    private record Ranked<T>(T item, double best, double worst) {}

    SelectScan(Scan scan, @Nullable Expr filter, Fragment.Select select, BlockSink sink) {
        this.scan = scan;
        this.filter = filter;
        this.select = select;
        this.sink = sink;
        this.columns = Evaluator.columns(new Fragment("", null, select));
        this.rowsLeft = select.limit();
        Sort first = select.order().isEmpty() ? null : select.order().get(0);
        this.leading = first != null
                        && select.outputs().get(first.column()) instanceof Expr.Ref ref
                        && !ref.type().text()
                ? new Leading(ref, new Ranking(first, select.limit()))
                : null;
    }

    void run(List<Stretch> table) {
        if (rowsLeft == 0) {
            return;
        }
        if (select.order().isEmpty()) {
            read(Scan.candidates(table, filter), index -> true, this::emit);
        } else if (leading == null) {
            sort(Scan.candidates(table, filter), index -> true);
        } else {
            sortApart(table, leading);
        }
    }

    private void sortApart(List<Stretch> table, Leading by) {
        byOverlap(table, stretch -> stretch.outline().range(by.column()), by.ranking(), overlapping -> {
            List<Stretch> inOrder = new ArrayList<>(items(overlapping));
            inOrder.sort(
                    Comparator.comparingLong(stretch -> stretch.chunks().get(0).position()));
            byOverlap(
                    Scan.candidates(inOrder, filter),
                    chunk -> scan.reader(chunk).range(by.column()),
                    by.ranking(),
                    chunks -> sort(
                            items(chunks),
                            index -> chunks.get(index).best() >= by.ranking().needed()));
        });
    }

    private static <T> List<T> items(List<Ranked<T>> ranked) {
        return ranked.stream().map(Ranked::item).toList();
    }

    /** Passes on each set of items whose ranges overlap, best first, while rows are wanted. */
    private <T> void byOverlap(
            List<T> items, Function<T, Range> ranges, Ranking ranking, Consumer<List<Ranked<T>>> next) {
        List<Ranked<T>> ranked = new ArrayList<>(items.size());
        for (T item : items) {
            Range range = ranges.apply(item);
            ranked.add(new Ranked<>(item, ranking.best(range), ranking.worst(range)));
        }
        ranked.sort(Comparator.comparingDouble(item -> -item.best()));
        int from = 0;
        while (from < ranked.size() && rowsLeft > 0) {
            double worst = ranked.get(from).worst();
            int to = from + 1;
            while (to < ranked.size() && ranked.get(to).best() >= worst) {
                worst = Math.min(worst, ranked.get(to++).worst());
            }
            next.accept(ranked.subList(from, to));
            from = to;
        }
    }

    private void sort(List<Chunk> chunks, IntPredicate wanted) {
        try (Sorter sorter = new Sorter(select.order(), rowsLeft)) {
            read(chunks, wanted, block -> {
                sorter.add(block);
                return true;
            });
            sorter.finish(this::emit);
        }
    }

    /** Reads in rounds, on all cores, and passes on each round's rows in the chunks' order. */
    private void read(List<Chunk> chunks, IntPredicate wanted, BlockSink next) {
        @Nullable Block[] results = new Block[chunks.size()];
        int from = 0;
        while (from < chunks.size() && wanted.test(from)) {
            // The first chunk often meets a limit by itself.
            int end = from == 0 && select.limit() != Fragment.Select.ALL ? 1 : chunks.size();
            long rowsWanted = select.order().isEmpty() ? rowsLeft : Long.MAX_VALUE;
            AtomicLong rows = new AtomicLong();
            AtomicLong bytes = new AtomicLong();
            int first = from;
            IntPredicate inRound = index -> index < end
                    && (index == first || MemoryBudget.used() < MemoryBudget.limit() / 4)
                    && rows.get() < rowsWanted
                    && bytes.get() < BYTES_PER_ROUND
                    && wanted.test(index);
            int to = scan.visit(chunks, from, inRound, (member, index, chunk) -> {
                Block block = rowsOf(chunk, sieve(member), rowsWanted);
                if (block != null) {
                    results[index] = block;
                    rows.addAndGet(block.rows());
                    bytes.addAndGet(Blocks.bytes(block));
                }
            });
            if (!pass(results, from, to, bytes.get(), next)) {
                return;
            }
            from = to;
        }
    }

    /** A slow client holds a round for long, so it counts against the budget, though never enough to fail alone. */
    private static boolean pass(@Nullable Block[] results, int from, int to, long bytes, BlockSink next) {
        try (MemoryBudget.Reservation memory = MemoryBudget.reserve()) {
            memory.grow(Math.min(bytes, MemoryBudget.limit() / 8));
            for (int i = from; i < to; i++) {
                Block block = results[i];
                results[i] = null;
                if (block != null && !next.accept(block)) {
                    return false;
                }
            }
        }
        return true;
    }

    private @Nullable Block rowsOf(ChunkReader chunk, Sieve sieve, long rowsWanted) {
        Remainder remainder = sieve.remainder(chunk);
        if (remainder == null) {
            return null;
        }
        scan.countScanned();
        Selection passing = remainder.select(chunk);
        if (passing.count() == 0) {
            return null;
        }
        if (leading != null && leading.ranking().narrows()) {
            Block keys = chunk.columns(Set.of(leading.column()));
            int[] kept = leading.ranking()
                    .narrow(Evaluator.evaluate(leading.column(), keys), chunk.bands(leading.column()), passing);
            return kept.length == 0 ? null : project(chunk, kept, kept.length);
        }
        int count = (int) Math.min(passing.count(), rowsWanted);
        return count < passing.count() || chunk.cheaperToTake(columns, count)
                ? project(chunk, passing.rows(), count)
                : Evaluator.project(select.outputs(), chunk.columns(columns), passing);
    }

    private Block project(ChunkReader chunk, int[] rows, int count) {
        return Evaluator.project(select.outputs(), chunk.take(columns, rows, count));
    }

    private boolean emit(Block block) {
        int rows = (int) Math.min(rowsLeft, block.rows());
        rowsLeft = sink.accept(Blocks.slice(block, 0, rows)) ? rowsLeft - rows : 0;
        return rowsLeft > 0;
    }

    private Sieve sieve(int member) {
        Sieve sieve = sieves[member];
        if (sieve == null) {
            sieve = new Sieve(filter);
            sieves[member] = sieve;
        }
        return sieve;
    }
}
