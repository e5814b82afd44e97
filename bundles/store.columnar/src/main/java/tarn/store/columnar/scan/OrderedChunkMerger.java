package tarn.store.columnar.scan;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.api.data.BlockSink;
import tarn.api.query.Fragment;
import tarn.columns.memory.MemoryBudget;
import tarn.columns.sort.BlockSorter;
import tarn.columns.sort.RowSorter;
import tarn.columns.sort.SortedBlockMerger;
import tarn.columns.vector.BlockOps;
import tarn.store.columnar.chunk.Chunk;
import tarn.store.columnar.scan.LeadingSortKey.RankedItem;

/**
 * Streams a select in the order of its leading key, usually time, without sorting the table.
 *
 * <p>Chunks are read in the order in which their ranges begin, and each is sorted. Rows that precede the next chunk's
 * range are final; the others are held and merged with later chunks. If too much must be held, the chunks that overlap
 * go through an external sort instead. Ties keep the order of arrival.
 */
final class OrderedChunkMerger {
    /** Neighbouring chunks nearly always overlap a little, so this many are held however short memory is. */
    private static final int MIN_HELD_CHUNKS = 2;

    private final TableScan scan;
    private final ChunkSelector selector;
    private final Fragment.Select select;
    private final LeadingSortKey key;
    private final BlockSink sink;
    private final RowSorter sorter;
    private final SortedBlockMerger merger;

    /** By the chunk's position. */
    private final TreeMap<Long, HeldRows> held = new TreeMap<>();

    private boolean wanted = true;

    /** A chunk's sorted rows, of which those before {@code from} have been pushed. */
    private record HeldRows(RankedItem<Chunk> chunk, Block rows, int from, long bytes) {}

    OrderedChunkMerger(
            TableScan scan, ChunkSelector selector, Fragment.Select select, LeadingSortKey key, BlockSink sink) {
        this.scan = scan;
        this.selector = selector;
        this.select = select;
        this.key = key;
        this.sink = sink;
        sorter = new RowSorter(select.order());
        merger = new SortedBlockMerger(select.order(), scan.runner());
    }

    void run(List<Chunk> chunks) {
        List<RankedItem<Chunk>> ranked =
                key.rank(chunks, chunk -> scan.reader(chunk).range(key.column()));
        int from = 0;
        while (from < ranked.size() && wanted) {
            from += stream(ranked.subList(from, ranked.size()));
            if (from < ranked.size() && wanted) {
                from += sortOverlapping(ranked.subList(from, ranked.size()));
            }
        }
    }

    /** Returns how many chunks it read before it had to hold too much. */
    private int stream(List<RankedItem<Chunk>> chunks) {
        try (MemoryBudget.Reservation memory = MemoryBudget.reserve();
                ChunkReadAhead blocks = readSorted(LeadingSortKey.items(chunks))) {
            int read = 0;
            do {
                RankedItem<Chunk> chunk = chunks.get(read++);
                Block rows = blocks.next();
                if (rows != null) {
                    held.put(chunk.item().position(), new HeldRows(chunk, rows, 0, 0));
                }
                pushRowsBefore(read < chunks.size() ? chunks.get(read) : null);
            } while (wanted && read < chunks.size() && reserveHeldRows(memory));
            return read;
        }
    }

    private void pushRowsBefore(@Nullable RankedItem<Chunk> next) {
        List<Iterator<Block>> ready = new ArrayList<>();
        for (var each = held.entrySet().iterator(); each.hasNext(); ) {
            var entry = each.next();
            HeldRows old = entry.getValue();
            Block rows = old.rows;
            int end = next == null ? rows.rows() : key.endOfRowsAbove(rows, old.from, next.best());
            if (end > old.from) {
                ready.add(List.of(BlockOps.slice(rows, old.from, end)).iterator());
            }
            if (end == rows.rows()) {
                each.remove();
            } else if (end > rows.rows() / 2) {
                // A copy of the rest lets go of the rows that have been pushed.
                Block rest = BlockOps.slice(rows, end, rows.rows());
                entry.setValue(new HeldRows(old.chunk, rest, 0, BlockOps.heapBytes(rest)));
            } else {
                entry.setValue(
                        new HeldRows(old.chunk, rows, end, old.bytes > 0 ? old.bytes : BlockOps.heapBytes(rows)));
            }
        }
        wanted = ready.isEmpty() || merger.merge(ready, Fragment.Select.ALL, sink);
    }

    private boolean reserveHeldRows(MemoryBudget.Reservation memory) {
        long extra = held.values().stream().mapToLong(HeldRows::bytes).sum() - memory.bytes();
        if (extra <= 0) {
            memory.shrink(-extra);
        } else if (held.size() <= MIN_HELD_CHUNKS) {
            memory.growBuffer(extra);
        } else {
            return memory.tryGrow(extra);
        }
        return true;
    }

    /** Sorts the rows that were held together with the unread chunks that they overlap. Returns how many those are. */
    private int sortOverlapping(List<RankedItem<Chunk>> unread) {
        double pushedAbove = unread.get(0).best();
        double worst = held.values().stream()
                .mapToDouble(rows -> rows.chunk.worst())
                .min()
                .orElseThrow();
        int count = LeadingSortKey.endOfOverlap(unread, 0, worst);
        List<Chunk> chunks = new ArrayList<>(LeadingSortKey.items(unread.subList(0, count)));
        held.values().forEach(rows -> chunks.add(rows.chunk.item()));
        held.clear();
        chunks.sort(Comparator.comparingLong(Chunk::position));
        try (BlockSorter external = new BlockSorter(select.order(), select.limit(), scan.runner())) {
            try (ChunkReadAhead blocks = readSorted(chunks)) {
                for (int i = 0; i < chunks.size(); i++) {
                    Block rows = blocks.next();
                    if (rows != null) {
                        external.add(BlockOps.slice(rows, key.endOfRowsAbove(rows, 0, pushedAbove), rows.rows()));
                    }
                }
            }
            wanted = external.finish(sink);
        }
        return count;
    }

    private ChunkReadAhead readSorted(List<Chunk> chunks) {
        return new ChunkReadAhead(
                scan,
                chunks,
                false,
                (index, chunk, maxBytes) -> selector.select(chunk, Long.MAX_VALUE, maxBytes)
                        .map(rows -> sorter.sort(selector.shareDictionaries(rows))));
    }
}
