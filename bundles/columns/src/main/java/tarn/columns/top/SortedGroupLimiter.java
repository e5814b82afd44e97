package tarn.columns.top;

import java.util.ArrayList;
import java.util.List;
import tarn.api.data.Block;
import tarn.api.data.BlockSink;
import tarn.api.query.Fragment;
import tarn.api.query.GroupLimit;
import tarn.api.query.Sort;
import tarn.columns.sort.BlockSorter;
import tarn.columns.sort.KeyRuns;
import tarn.columns.vector.BlockOps;

/** Keeps the first rows of each group by sorting all rows, on disk if need be. Not thread-safe. */
public final class SortedGroupLimiter implements AutoCloseable {
    private final GroupLimit top;
    private final BlockSorter sorter;
    private final List<Integer> peerColumns = new ArrayList<>();
    private final KeyRuns groupRuns = new KeyRuns();
    private final KeyRuns peerRuns = new KeyRuns();
    private long group;
    private long taken;
    private long lastPeers;

    public SortedGroupLimiter(GroupLimit top) {
        this.top = top;
        List<Sort> order = new ArrayList<>();
        top.keys().forEach(key -> order.add(new Sort(key, false, true)));
        order.addAll(top.order());
        order.forEach(sort -> peerColumns.add(sort.column()));
        sorter = new BlockSorter(order, Fragment.Select.ALL);
    }

    public boolean add(Block block) {
        sorter.add(block);
        return true;
    }

    /** Pushes the rows that are kept, and returns whether the sink wants more. */
    public boolean finish(BlockSink sink) {
        return sorter.finish(block -> {
            Block kept = limit(block);
            return kept.rows() == 0 || sink.accept(kept);
        });
    }

    public long spilledBytes() {
        return sorter.spilledBytes();
    }

    @Override
    public void close() {
        sorter.close();
    }

    private Block limit(Block block) {
        int rows = block.rows();
        long[] groups =
                groupRuns.number(top.keys().stream().map(block.vectors()::get).toList(), rows);
        long[] peers = top.withTies()
                ? peerRuns.number(peerColumns.stream().map(block.vectors()::get).toList(), rows)
                : null;
        int[] kept = new int[rows];
        int count = 0;
        for (int row = 0; row < rows; row++) {
            taken = groups[row] == group ? taken : 0;
            group = groups[row];
            if (taken < top.limit() || (peers != null && peers[row] == lastPeers)) {
                kept[count++] = row;
                taken++;
                lastPeers = peers == null ? 0 : peers[row];
            }
        }
        return BlockOps.take(block, kept, count);
    }
}
