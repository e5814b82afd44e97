package tarn.columns.aggregate;

import java.util.Iterator;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import tarn.api.command.Cancellation;
import tarn.api.data.Block;
import tarn.api.data.BlockSink;
import tarn.api.query.Fragment;
import tarn.columns.memory.MemoryBudget;
import tarn.columns.spill.SpillPartitions;

/**
 * A {@link HashAggregation} of any size. When memory runs short its partial rows go to disk, split by their keys, and
 * each partition is merged by itself afterwards. Not thread-safe.
 */
public final class SpillingAggregation implements AutoCloseable {
    private static final int PARTITIONS = 32;

    /** A partition's groups may take this much however short memory is, so that splitting comes to an end. */
    private static final long MIN_PARTITION_BYTES = 64 << 10;

    private final Fragment.Group shape;
    private final Cancellation cancellation;
    private final int level;
    private HashAggregation groups;
    private @Nullable SpillPartitions partitions;
    private long laterSpilledBytes;

    public SpillingAggregation(Fragment.Group shape, Cancellation cancellation) {
        this(shape, cancellation, 0);
    }

    private SpillingAggregation(Fragment.Group shape, Cancellation cancellation, int level) {
        this.shape = shape;
        this.cancellation = cancellation;
        this.level = level;
        groups = new HashAggregation(shape);
    }

    /** Adds plain rows. */
    public void add(Block block) {
        addInSlices(block, HashAggregation::add);
    }

    /** Adds partial rows. */
    public void merge(Block partial) {
        addInSlices(partial, HashAggregation::merge);
    }

    private void addInSlices(Block block, BiConsumer<HashAggregation, Block> adding) {
        MemoryBudget.slicing(slice -> {
                    adding.accept(groups, slice);
                    if (isFull()) {
                        spill();
                    }
                    return true;
                })
                .accept(block);
    }

    /** Pushes the keys and values of each group, in no order, and returns whether the sink wants more. */
    public boolean pushResults(BlockSink sink) {
        if (partitions == null) {
            return groups.pushResults(MemoryBudget.slicing(sink));
        }
        SpillPartitions spilled = spill();
        boolean wanted = true;
        for (int partition = 0; partition < spilled.count() && wanted; partition++) {
            wanted = spilled.rows(partition) == 0 || pushPartition(spilled.partition(partition), sink);
            spilled.discard(partition);
        }
        return wanted;
    }

    /** The bytes written to disk. */
    public long spilledBytes() {
        return laterSpilledBytes + (partitions == null ? 0 : partitions.bytes());
    }

    @Override
    public void close() {
        groups.close();
        if (partitions != null) {
            partitions.close();
        }
    }

    private boolean isFull() {
        return (level == 0 || groups.heapBytes() > MIN_PARTITION_BYTES) && !groups.hasRoomToGrow();
    }

    private SpillPartitions spill() {
        int keys = shape.keys().size();
        if (partitions == null) {
            partitions = new SpillPartitions(keys == 0 ? 1 : PARTITIONS, level);
        }
        SpillPartitions target = partitions;
        groups.pushPartials(MemoryBudget.slicing(partial -> {
            cancellation.check();
            target.add(partial, partial.vectors().subList(0, keys));
            return true;
        }));
        groups.close();
        groups = new HashAggregation(shape);
        return target;
    }

    private boolean pushPartition(Iterable<Block> partials, BlockSink sink) {
        try (SpillingAggregation part = new SpillingAggregation(shape, cancellation, level + 1)) {
            for (Block partial : partials) {
                cancellation.check();
                part.groups.merge(partial);
                if (!part.isFull()) {
                    continue;
                }
                if (part.partitions == null && isOneGroup(partials)) {
                    part.close();
                    return sink.accept(new OversizedGroup(shape, partials, cancellation).result());
                }
                part.spill();
            }
            boolean wanted = part.pushResults(sink);
            laterSpilledBytes += part.spilledBytes();
            return wanted;
        }
    }

    private boolean isOneGroup(Iterable<Block> partials) {
        try (HashAggregation keys = new HashAggregation(new Fragment.Group(shape.keys(), List.of()))) {
            Iterator<Block> blocks = partials.iterator();
            while (!shape.keys().isEmpty() && keys.groupCount() < 2 && blocks.hasNext()) {
                keys.merge(blocks.next());
            }
            return keys.groupCount() < 2;
        }
    }
}
