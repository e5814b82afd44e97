package tarn.query.engine.window.frame;

import java.util.Iterator;
import java.util.List;
import tarn.api.data.Block;
import tarn.api.query.Expr;
import tarn.columns.expression.ExpressionEvaluator;
import tarn.columns.vector.BlockOps;
import tarn.columns.vector.VectorBuilder;

/** Reads expressions over sorted rows in pages of a fixed size, so that a row's number tells its page. Forward only. */
public final class PageCursor {
    public static final int PAGE_ROWS = 4_096;

    private final Iterator<WindowBlock> reader;
    private final List<Expr> values;
    private Block page = BlockOps.of(0, List.of());
    private long pageNumber = -1;
    private Block block = page;
    private long blockStart;

    public PageCursor(WindowRows.Sorted input, List<Expr> values) {
        reader = input.read();
        this.values = values;
    }

    public static long pageOf(long row) {
        return row / PAGE_ROWS;
    }

    public Block page(long number) {
        if (number != pageNumber) {
            page = read(number * PAGE_ROWS);
            pageNumber = number;
        }
        return page;
    }

    private Block read(long from) {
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
            WindowBlock next = reader.next();
            if (row < next.firstRow() + next.rows()) {
                block = ExpressionEvaluator.project(values, next.columns());
                blockStart = next.firstRow();
            }
        }
        return true;
    }
}
