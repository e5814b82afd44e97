package tarn.query.engine.window.frame;

import java.util.Iterator;
import java.util.List;
import tarn.api.command.Cancellation;
import tarn.api.data.Block;
import tarn.api.data.Vector;
import tarn.api.query.Expr;
import tarn.columns.expression.ExpressionEvaluator;
import tarn.columns.vector.BlockOps;
import tarn.columns.vector.VectorBuilder;

/** Reads expressions over sorted rows in pages of a fixed size, so that a row's number tells its page. Forward only. */
public final class PageCursor {
    public static final int PAGE_ROWS = 4_096;

    private final Iterator<WindowBlock> reader;
    private final List<Expr> values;
    private final Cancellation cancellation;
    private Block page = BlockOps.of(0, List.of());
    private long pageNumber = -1;
    private Block block = page;
    private long blockStart;

    /** Takes a range of a page's rows. */
    public interface RangeReader {
        void accept(List<Vector> values, int from, int to);
    }

    public PageCursor(WindowRows.Sorted input, List<Expr> values) {
        cancellation = input.cancellation();
        reader = input.read();
        this.values = values;
    }

    public static long pageOf(long row) {
        return row / PAGE_ROWS;
    }

    public Block page(long number) {
        if (number != pageNumber) {
            page = load(number * PAGE_ROWS);
            pageNumber = number;
        }
        return page;
    }

    /** Passes on the rows from one up to another, a page at a time. */
    public void read(long from, long to, RangeReader next) {
        for (long row = from; row < to; row = (pageOf(row) + 1) * PAGE_ROWS) {
            long pageStart = pageOf(row) * PAGE_ROWS;
            next.accept(
                    page(pageOf(row)).vectors(), (int) (row - pageStart), (int) Math.min(PAGE_ROWS, to - pageStart));
        }
    }

    private Block load(long from) {
        List<VectorBuilder> columns = values.stream()
                .map(value -> new VectorBuilder(value.type(), PAGE_ROWS))
                .toList();
        int rows = 0;
        while (rows < PAGE_ROWS && seek(from + rows)) {
            int first = (int) (from + rows - blockStart);
            int count = Math.min(PAGE_ROWS - rows, block.rows() - first);
            for (int column = 0; column < columns.size(); column++) {
                columns.get(column).addAll(block.vectors().get(column), first, first + count);
            }
            rows += count;
        }
        return BlockOps.of(rows, columns.stream().map(VectorBuilder::build).toList());
    }

    /** Moves to the block that holds a row, if there is one. */
    private boolean seek(long row) {
        while (row >= blockStart + block.rows()) {
            if (!reader.hasNext()) {
                return false;
            }
            cancellation.check();
            WindowBlock next = reader.next();
            if (row < next.firstRow() + next.rows()) {
                block = ExpressionEvaluator.project(values, next.columns());
                blockStart = next.firstRow();
            }
        }
        return true;
    }
}
