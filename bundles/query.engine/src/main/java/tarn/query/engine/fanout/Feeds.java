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

/**
 * Streams of blocks that other threads produce and one thread reads. A producer waits while its last blocks are unread,
 * which slows the operator behind it. The first failure stops them all.
 */
final class Feeds implements AutoCloseable {
    private static final int BLOCKS_AHEAD = 2;

    private final Executor threads;
    private final Cancellation stop = new Cancellation();
    private final Cancellation.Registration link;
    private final List<Feed> feeds = new ArrayList<>();
    private volatile @Nullable RuntimeException failure;

    Feeds(Executor threads, Cancellation query) {
        this.threads = threads;
        this.link = query.onCancel(() -> guarded(query::check));
    }

    /** Pushes one stream. */
    interface Producer {
        void produce(Cancellation stop, BlockSink sink);
    }

    Feed start(Producer producer) {
        Feed feed = new Feed();
        feeds.add(feed);
        stop.onCancel(feed::wake);
        threads.execute(() -> guarded(() -> {
            producer.produce(stop, feed::offer);
            feed.end();
        }));
        return feed;
    }

    /** Waits until every stream has begun or ended. */
    void awaitFirstBlocks() {
        feeds.forEach(Feed::awaitBlock);
    }

    /** Pushes a block of each stream in turn, so that none is left idle for long. */
    static void inTurn(List<Feed> feeds, BlockSink sink) {
        Deque<Feed> open = new ArrayDeque<>(feeds);
        for (Feed feed = open.poll(); feed != null; feed = open.poll()) {
            if (feed.hasNext()) {
                if (!sink.accept(feed.next())) {
                    return;
                }
                open.add(feed);
            }
        }
    }

    private void guarded(Runnable work) {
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
        stop.cancel(new TarnException(ErrorCode.CANCELLED, "The query needs no more rows."));
    }

    @Override
    public void close() {
        link.close();
        fail(new TarnException(ErrorCode.CANCELLED, "The query has ended."));
    }

    /** One stream. */
    final class Feed implements Iterator<Block> {
        private final Deque<Block> blocks = new ArrayDeque<>();
        private boolean ended;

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

        private synchronized boolean offer(Block block) {
            await(() -> blocks.size() < BLOCKS_AHEAD);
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
