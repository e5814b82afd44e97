package tarn.store.columnar.scan;

import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.api.data.BlockSink;
import tarn.api.data.ColumnType;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.columns.compute.Aggregation;
import tarn.columns.compute.Blocks;
import tarn.columns.compute.Evaluator;
import tarn.columns.compute.Selection;
import tarn.columns.compute.Vectors;
import tarn.kit.Crew;
import tarn.store.columnar.chunk.Chunk;
import tarn.store.columnar.chunk.ChunkEncoder;
import tarn.store.columnar.chunk.ChunkReader;

/** Aggregates chunks: from their summaries where those will do, and from their rows elsewhere. */
final class GroupScan {
    private final Scan scan;
    private final @Nullable Expr filter;
    private final Fragment.Group group;
    private final Set<Expr.Ref> columns;
    private final @Nullable Member[] members = new Member[Crew.SIZE];

    /** Whether this is a plain {@code count(*)}, which needs no column and no list of rows. */
    private final boolean onlyCounts;

    private final LongAdder counted = new LongAdder();
    private boolean wanted = true;

    /** What each thread has to itself. */
    private record Member(Sieve sieve, SummaryAnswer summaries, Aggregation aggregation) {}

    GroupScan(Scan scan, @Nullable Expr filter, Fragment.Group group) {
        this.scan = scan;
        this.filter = filter;
        this.group = group;
        this.columns = Evaluator.columns(new Fragment("", null, group));
        this.onlyCounts = group.keys().isEmpty() && group.aggregates().equals(List.of(ChunkEncoder.COUNT_ROWS));
    }

    void run(List<Chunk> chunks, BlockSink sink) {
        try {
            if (onlyCounts && filter == null) {
                countWhole(chunks);
            } else {
                scan.visit(chunks, 0, index -> true, (member, index, chunk) -> add(member(member), chunk));
            }
            if (counted.sum() > 0) {
                wanted = sink.accept(Blocks.of(1, List.of(Vectors.constant(ColumnType.INT, counted.sum(), 1))));
            }
            for (int i = 0; i < members.length && wanted; i++) {
                Member member = members[i];
                if (member != null) {
                    member.aggregation().partials(block -> wanted = sink.accept(block));
                    release(i);
                }
            }
        } finally {
            for (int i = 0; i < members.length; i++) {
                release(i);
            }
        }
    }

    /** This takes less time than waking a helper would. */
    private void countWhole(List<Chunk> chunks) {
        long rows = 0;
        for (Chunk chunk : chunks) {
            rows += chunk.rows();
        }
        counted.add(rows);
        scan.countSummarised(chunks.size());
    }

    private void add(Member member, ChunkReader chunk) {
        Remainder remainder = member.sieve().remainder(chunk);
        if (remainder == null) {
            return;
        }
        if (onlyCounts && remainder.passesAll()) {
            scan.countSummarised(1);
            counted.add(chunk.chunk().rows());
            return;
        }
        Block partials = member.summaries().partials(chunk, remainder);
        if (partials != null) {
            scan.countSummarised(1);
            member.aggregation().merge(partials);
            return;
        }
        scan.countScanned();
        if (onlyCounts) {
            counted.add(remainder.count(chunk));
            return;
        }
        Selection passing = remainder.select(chunk);
        if (passing.count() == 0) {
            return;
        }
        if (chunk.cheaperToTake(columns, passing.count())) {
            member.aggregation().add(chunk.take(columns, passing.rows(), passing.count()));
        } else {
            member.aggregation().add(chunk.columns(columns), passing);
        }
    }

    private Member member(int number) {
        Member member = members[number];
        if (member == null) {
            member = new Member(new Sieve(filter), new SummaryAnswer(group), new Aggregation(group));
            members[number] = member;
        }
        return member;
    }

    private void release(int number) {
        Member member = members[number];
        members[number] = null;
        if (member != null) {
            member.aggregation().close();
        }
    }
}
