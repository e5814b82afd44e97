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
import tarn.store.columnar.chunk.Rollup;

/** Aggregates chunks: from their summaries where those will do, and from their rows elsewhere. */
final class GroupScan {
    /** Merging this much of an aggregation takes about as long as adding a row to it. */
    private static final int BYTES_MERGED_PER_ROW = 16;

    private final Scan scan;
    private final @Nullable Expr filter;
    private final Fragment.Group group;
    private final Set<Expr.Ref> columns;

    /** Those of the filter too. */
    private final Set<Expr.Ref> named;

    private final @Nullable Member[] members = new Member[Crew.SIZE];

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
        this.named = Evaluator.columns(new Fragment("", filter, group));
        this.onlyCounts = onlyCounts(group);
    }

    /** Whether this is a plain {@code count(*)}, which needs no column and no list of rows. */
    static boolean onlyCounts(Fragment.Group group) {
        return group.keys().isEmpty() && group.aggregates().equals(List.of(ChunkEncoder.COUNT_ROWS));
    }

    /** Returns whether the sink wants more. */
    static boolean pushCount(long rows, BlockSink sink) {
        return rows == 0 || sink.accept(Blocks.of(1, List.of(Vectors.constant(ColumnType.INT, rows, 1))));
    }

    void run(List<Chunk> chunks, BlockSink sink) {
        try {

            List<Chunk> rest = scan.rollups().cover(chunks, rollup -> add(member(0), rollup));
            if (worthSharing(rest)) {
                scan.visit(rest, 0, index -> true, (member, index, chunk) -> add(member(member), chunk));
            } else {
                rest.forEach(chunk -> add(member(0), scan.reader(chunk)));
            }
            wanted = pushCount(counted.sum(), sink);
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

    /** A helper's groups are all looked up once more afterwards, which a few rows to each do not repay. */
    private boolean worthSharing(List<Chunk> chunks) {
        Member first = members[0];
        return first == null || rows(chunks) > first.aggregation().bytes() / BYTES_MERGED_PER_ROW;
    }

    private static long rows(List<Chunk> chunks) {
        long rows = 0;
        for (Chunk chunk : chunks) {
            rows += chunk.rows();
        }
        return rows;
    }

    /** Returns false if the rollup's chunks have to be looked at. */
    private boolean add(Member member, Rollup rollup) {
        ChunkReader summary = scan.reader(rollup.summary());
        return RollupRoom.read(summary, named, () -> {
            Remainder remainder = member.sieve().remainder(summary);
            return remainder == null
                    || addSummary(member, summary, remainder, rollup.chunks().size());
        });
    }

    private boolean addSummary(Member member, ChunkReader chunk, Remainder remainder, int chunks) {
        if (onlyCounts && remainder.passesAll()) {
            counted.add(chunk.chunk().outline().size().rows());
        } else {
            Block partials = member.summaries().partials(chunk, remainder);
            if (partials == null) {
                return false;
            }
            member.aggregation().merge(partials);
        }
        scan.countSummarised(chunks);
        return true;
    }

    private void add(Member member, ChunkReader chunk) {
        Remainder remainder = member.sieve().remainder(chunk);
        if (remainder == null || addSummary(member, chunk, remainder, 1)) {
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
            member.aggregation().add(chunk.columnsToGroup(columns), passing);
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
