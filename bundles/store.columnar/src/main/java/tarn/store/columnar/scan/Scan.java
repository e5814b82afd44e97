package tarn.store.columnar.scan;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;
import tarn.api.command.Cancellation;
import tarn.api.data.BlockSink;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.ScanReport;
import tarn.kit.Crew;
import tarn.store.columnar.chunk.Chunk;
import tarn.store.columnar.chunk.ChunkReader;
import tarn.store.columnar.chunk.PartCache;
import tarn.store.columnar.chunk.PartSource;
import tarn.store.columnar.chunk.Rollups;
import tarn.store.columnar.chunk.Stretch;

/** One run of a fragment over a table's chunks. Only the calling thread pushes results, so a slow sink stalls no other. */
public final class Scan {
    /** Waking a helper takes about as long as scanning this many rows. */
    private static final long ROWS_PER_MEMBER = 50_000;

    private final PartSource source;
    private final Rollups rollups;
    private final PartCache cache;
    private final Crew crew;
    private final Cancellation cancellation;
    private final long number;
    private final AtomicInteger summarised = new AtomicInteger();
    private final AtomicInteger scanned = new AtomicInteger();

    /** The work on one chunk. Calls for one member never overlap. */
    @FunctionalInterface
    interface Visitor {
        void visit(int member, int index, ChunkReader chunk);
    }

    public Scan(PartSource source, Rollups rollups, PartCache cache, Crew crew, Cancellation cancellation) {
        this.source = source;
        this.rollups = rollups;
        this.cache = cache;
        this.crew = crew;
        this.cancellation = cancellation;
        this.number = cache.nextScan();
    }

    public ScanReport run(List<Stretch> table, Fragment fragment, BlockSink sink) {
        cancellation.check();
        Expr filter = fragment.filter();
        if (fragment.shape() instanceof Fragment.Select select) {
            new SelectScan(this, filter, select, sink).run(table);
        } else if (filter == null && GroupScan.onlyCounts((Fragment.Group) fragment.shape())) {
            countWhole(table, sink);
        } else {
            List<Chunk> candidates = candidates(table, filter);
            Fragment asOneRow = Extremes.asOneRow(fragment, candidates);
            if (asOneRow != null) {
                return run(table, asOneRow, sink);
            }
            new GroupScan(this, filter, (Fragment.Group) fragment.shape())
                    .run(Extremes.deciding(this, fragment, candidates), sink);
        }
        long chunks = 0;
        for (Stretch stretch : table) {
            chunks += stretch.chunks().size();
        }
        return new ScanReport(chunks - summarised.get() - scanned.get(), summarised.get(), scanned.get(), "");
    }

    private void countWhole(List<Stretch> table, BlockSink sink) {
        long rows = 0;
        for (Stretch stretch : table) {
            rows += stretch.outline().size().rows();
            countSummarised(stretch.chunks().size());
        }
        GroupScan.pushCount(rows, sink);
    }

    /** A scan for a preliminary pass, which is left out of this one's report. */
    Scan aside() {
        return new Scan(source, rollups, cache, crew, cancellation);
    }

    Rollups rollups() {
        return rollups;
    }

    ChunkReader reader(Chunk chunk) {
        cancellation.check();
        return new ChunkReader(chunk, source, cache, number);
    }

    void countSummarised(int chunks) {
        summarised.addAndGet(chunks);
    }

    void countScanned() {
        scanned.incrementAndGet();
    }

    /**
     * Visits chunks in order from an index, on as many cores as pays, for as long as the next one is wanted. Returns the
     * index of the first that was not visited.
     */
    int visit(List<Chunk> chunks, int from, IntPredicate wanted, Visitor visitor) {
        AtomicInteger next = new AtomicInteger(from);
        crew.run(
                members(chunks, from, wanted),
                member -> {
                    for (int index = next.get(); index < chunks.size() && wanted.test(index); index = next.get()) {
                        if (next.compareAndSet(index, index + 1)) {
                            visitor.visit(member, index, reader(chunks.get(index)));
                        }
                    }
                },
                () -> next.set(chunks.size()));
        return next.get();
    }

    private static int members(List<Chunk> chunks, int from, IntPredicate wanted) {
        long rows = 0;
        int to = from;
        while (to < chunks.size() && wanted.test(to) && (rows < Crew.SIZE * ROWS_PER_MEMBER || to - from < Crew.SIZE)) {
            rows += chunks.get(to++).rows();
        }
        return (int) Math.max(1, Math.min(Math.min(Crew.SIZE, to - from), rows / ROWS_PER_MEMBER));
    }

    /** Leaves out the chunks that their outlines rule out, which reads nothing. */
    static List<Chunk> candidates(List<Stretch> stretches, @Nullable Expr filter) {
        List<Chunk> candidates = new ArrayList<>();
        for (Stretch stretch : stretches) {
            Verdict verdict = filter == null ? Verdict.ALL : Verdict.of(filter, stretch.outline()::range);
            if (filter == null || verdict == Verdict.ALL) {
                candidates.addAll(stretch.chunks());
            } else if (verdict == Verdict.SOME) {
                for (Chunk chunk : stretch.chunks()) {
                    if (Verdict.of(filter, chunk::outlined) != Verdict.NONE) {
                        candidates.add(chunk);
                    }
                }
            }
        }
        return candidates;
    }
}
