package tarn.query.engine.join.side;

import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.api.query.Expr;
import tarn.columns.vector.BlockOps;

/** The right rows that a merge holds: those that it still needs, and then the next ones. */
public final class BuildWindow implements AutoCloseable {
    /** It takes this many new rows for each that it carries over, so that carrying costs little. */
    private static final int NEW_ROWS_PER_CARRIED = 4;

    private final List<Expr.Ref> columns;
    private final Iterator<Block> source;
    private final BuildCollector collector;

    /** A block that has been read, and did not fit. */
    private @Nullable Block pending;

    private BuildRows rows;
    private boolean complete;

    public BuildWindow(List<Expr.Ref> columns, Iterator<Block> source, long indexBytesPerRow) {
        this.columns = columns;
        this.source = source;
        collector = new BuildCollector(indexBytesPerRow);
        rows = collector.build(columns);
    }

    public BuildRows rows() {
        return rows;
    }

    /** The heap of the rows and their index. */
    public long bytes() {
        return collector.bytes();
    }

    /** Whether no rows follow these. */
    public boolean isComplete() {
        return complete;
    }

    /** Keeps some rows, and reads more. If too few of them fit, it returns false, and only {@link #rest} remains. */
    public boolean advance(Block carried) {
        collector.close();
        rows = collector.build(columns);
        if (carried.rows() > 0) {
            collector.add(carried);
        }
        long added = 0;
        while (added <= (long) NEW_ROWS_PER_CARRIED * carried.rows() && (pending != null || source.hasNext())) {
            Block block = Objects.requireNonNullElseGet(pending, source::next);
            pending = block;
            if (!collector.tryAdd(block)) {
                if (added >= carried.rows()) {
                    break;
                }
                // Nothing else would need less memory than a block.
                if (carried.rows() > BlockOps.MAX_ROWS) {
                    return false;
                }
                collector.add(block);
            }
            pending = null;
            added += block.rows();
        }
        complete = pending == null && !source.hasNext();
        rows = collector.build(columns);
        return true;
    }

    /** The rows that did not fit, and all later ones. They can be read once. */
    public RowSource rest() {
        return sink -> {
            Block next = Objects.requireNonNull(pending);
            pending = null;
            return collector.drainTo(sink)
                    && sink.accept(next)
                    && RowSource.of(() -> source).pushTo(sink);
        };
    }

    @Override
    public void close() {
        collector.close();
    }
}
