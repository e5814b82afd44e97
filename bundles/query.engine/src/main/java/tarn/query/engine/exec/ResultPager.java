package tarn.query.engine.exec;

import java.util.Iterator;
import java.util.Map;
import tarn.api.data.Block;
import tarn.columns.memory.QueryMemoryScope;
import tarn.kit.concurrent.OrderedTaskQueue;
import tarn.kit.concurrent.ParallelRunner;
import tarn.query.engine.cast.ResultCasts;
import tarn.query.engine.output.ResultPage;

/**
 * Cuts a block of the result into pages. Cast values are boxed, so pages with casts are small, and other cores compute
 * the next few while one is printed.
 */
final class ResultPager implements Iterator<ResultPage>, AutoCloseable {
    private static final int ROWS_WITH_CASTS = 256;
    private static final int PAGES_AHEAD = Math.min(8, 3 * ParallelRunner.MAX_WORKERS);

    private final Block block;
    private final ResultCasts casts;
    private final QueryMemoryScope scope = QueryMemoryScope.current();
    private final OrderedTaskQueue<ResultPage> pages;
    private int nextRow;

    ResultPager(Block block, ResultCasts casts, ParallelRunner parallel) {
        this.block = block;
        this.casts = casts;
        pages = new OrderedTaskQueue<>(parallel);
    }

    @Override
    public boolean hasNext() {
        return nextRow < block.rows() || pages.size() > 0;
    }

    @Override
    public ResultPage next() {
        if (!casts.hasCasts()) {
            nextRow = block.rows();
            return new ResultPage(block, 0, nextRow, Map.of());
        }
        while (nextRow < block.rows() && pages.size() < PAGES_AHEAD) {
            int from = nextRow;
            int to = Math.min(block.rows(), from + ROWS_WITH_CASTS);
            pages.add(() -> scope.call(() -> new ResultPage(block, from, to, casts.apply(block, from, to))));
            nextRow = to;
        }
        return pages.take();
    }

    @Override
    public void close() {
        pages.close();
    }
}
