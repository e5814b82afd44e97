package tarn.query.engine.fanout;

import java.util.Iterator;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.function.BiConsumer;
import tarn.api.command.Cancellation;
import tarn.api.data.Block;
import tarn.api.data.BlockSink;
import tarn.query.engine.operator.OperatorContext;

/** The blocks of a producer that runs on a thread of its own, a little ahead of the reader. */
public final class BackgroundBlockCursor implements OperatorContext.BlockCursor {
    private final ConcurrentBlockStreams streams;
    private final Iterator<Block> blocks;
    private final Semaphore ended = new Semaphore(0);
    private boolean closed;

    /** The producer is given a cancellation that fires when the query's does, or when the cursor is closed. */
    public BackgroundBlockCursor(Executor threads, Cancellation query, BiConsumer<Cancellation, BlockSink> producer) {
        streams = new ConcurrentBlockStreams(threads, query);
        blocks = streams.start((stop, sink) -> {
            try {
                producer.accept(stop, sink);
            } finally {
                ended.release();
            }
        });
    }

    @Override
    public boolean hasNext() {
        return blocks.hasNext();
    }

    @Override
    public Block next() {
        return blocks.next();
    }

    @Override
    public void close() {
        if (!closed) {
            closed = true;
            streams.close();
            ended.acquireUninterruptibly();
        }
    }
}
