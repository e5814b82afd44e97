package tarn.query.engine.fanout;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import tarn.api.command.Cancellation;
import tarn.api.data.Block;
import tarn.api.data.BlockSink;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.columns.memory.MemoryBudget;
import tarn.columns.memory.QueryMemoryScope;
import tarn.columns.vector.BlockOps;

/**
 * Streams of blocks, each produced by its own thread and all read by one. A producer blocks while its queue is full,
 * which slows the node that it reads from. The first failure stops all streams.
 */
final class ConcurrentBlockStreams implements AutoCloseable {
    private static final int QUEUE_CAPACITY = 2;

    private final Executor threads;
    private final Cancellation producerCancellation = new Cancellation();
    private final Cancellation.Registration queryRegistration;
    private final List<BlockQueue> queues = new ArrayList<>();
    private volatile @Nullable RuntimeException failure;

    ConcurrentBlockStreams(Executor threads, Cancellation query) {
        this.threads = threads;
        this.queryRegistration = query.onCancel(() -> runCatchingFailure(query::check));
    }

    /** Produces the blocks of one stream. */
    interface BlockProducer {
        void produce(Cancellation cancellation, BlockSink sink);
    }

    @SuppressWarnings("try") // The scope is only there to be closed.
    BlockQueue start(BlockProducer producer) {
        QueryMemoryScope scope = QueryMemoryScope.current();
        BlockQueue queue = new BlockQueue();
        queues.add(queue);
        producerCancellation.onCancel(queue::wake);
        threads.execute(() -> runCatchingFailure(() -> {
            try (QueryMemoryScope joined = scope.join(producerCancellation);
                    MemoryBudget.Reservation memory = MemoryBudget.reserve()) {
                producer.produce(producerCancellation, block -> {
                    memory.growBuffer(Math.max(0, queue.bytesInFlight(block) - memory.bytes()));
                    return queue.offer(block);
                });
            }
            queue.end();
        }));
        return queue;
    }

    /** Waits until every stream has a block or has ended. */
    void awaitFirstBlocks() {
        queues.forEach(BlockQueue::awaitBlock);
    }

    /** Takes a block from each stream in turn, so that no producer is blocked for long. */
    static void drainRoundRobin(List<BlockQueue> queues, BlockSink sink) {
        Deque<BlockQueue> open = new ArrayDeque<>(queues);
        for (BlockQueue queue = open.poll(); queue != null; queue = open.poll()) {
            if (queue.hasNext()) {
                if (!sink.accept(queue.next())) {
                    return;
                }
                open.add(queue);
            }
        }
    }

    private void runCatchingFailure(Runnable work) {
        try {
            work.run();
        } catch (RuntimeException thrown) {
            fail(thrown);
        } catch (Error thrown) {
            fail(TarnException.of("read a site's rows", thrown));
        }
    }

    private void fail(RuntimeException thrown) {
        synchronized (this) {
            failure = Objects.requireNonNullElse(failure, thrown);
        }
        producerCancellation.cancel(new TarnException(ErrorCode.CANCELLED, "The query needs no more rows."));
    }

    @Override
    public void close() {
        queryRegistration.close();
        fail(new TarnException(ErrorCode.CANCELLED, "The query has ended."));
    }

    /** The bounded queue of one stream. */
    final class BlockQueue implements Iterator<Block> {
        private final Deque<Block> blocks = new ArrayDeque<>();
        private boolean ended;
        private int offered;
        private @Nullable Block previous;

        @Override
        public synchronized boolean hasNext() {
            awaitBlock();
            return !blocks.isEmpty();
        }

        @Override
        public synchronized Block next() {
            awaitBlock();
            notifyAll();
            return blocks.remove();
        }

        private synchronized void awaitBlock() {
            await(() -> ended || !blocks.isEmpty());
            RuntimeException thrown = failure;
            if (thrown != null) {
                throw thrown;
            }
        }

        /** The heap for a block on its way in, those in the queue, and the one that the reader has taken. */
        private synchronized long bytesInFlight(Block block) {
            offered = Math.min(offered + 1, QUEUE_CAPACITY + 2);
            long bytes = BlockOps.heapBytes(block, previous);
            previous = block;
            return offered * bytes;
        }

        private synchronized boolean offer(Block block) {
            await(() -> blocks.size() < QUEUE_CAPACITY);
            blocks.add(block);
            notifyAll();
            return failure == null;
        }

        private synchronized void end() {
            ended = true;
            notifyAll();
        }

        private synchronized void wake() {
            notifyAll();
        }

        private synchronized void await(BooleanSupplier ready) {
            try {
                while (!ready.getAsBoolean() && failure == null) {
                    wait();
                }
            } catch (InterruptedException interrupted) {
                Thread.currentThread().interrupt();
                throw new TarnException(
                        ErrorCode.BUSY, "The node is stopping. Run the query again later.", interrupted);
            }
        }
    }
}
