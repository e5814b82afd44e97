package tarn.query.engine.window.call;

import java.util.List;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.query.Expr;
import tarn.columns.vector.VectorBuilder;
import tarn.columns.vector.VectorOps;
import tarn.query.engine.window.frame.PageCursor;
import tarn.query.engine.window.frame.WindowBlock;
import tarn.query.engine.window.frame.WindowRows;

/** Reads values from sorted rows. It holds one page, however far the wanted row is from the current one. */
final class PagedValueReader implements FrameValueEvaluator.ValueReader {
    private final ColumnType type;
    private final WindowRows.Sorted input;
    private final PageCursor pages;

    PagedValueReader(Expr value, WindowRows.Sorted input) {
        type = value.type();
        this.input = input;
        pages = new PageCursor(input, List.of(value));
    }

    @Override
    public Vector read(WindowBlock block, long[] wanted, boolean[] missing) {
        int rows = block.rows();
        long[] partitionStarts = input.partitionStarts();

        // The values that are found follow one null, which all missing rows share.
        VectorBuilder found = new VectorBuilder(type, rows + 1);
        found.addNull();
        int[] sources = new int[rows];
        int[] inPage = new int[rows];
        int count = 0;
        long page = 0;
        for (int row = 0; row < rows; row++) {
            if (missing[row]) {
                continue;
            }
            long source = partitionStarts[block.partitions()[row]] + wanted[row] - 1;
            if (PageCursor.pageOf(source) != page) {
                copy(page, inPage, count, found);
                count = 0;
                page = PageCursor.pageOf(source);
            }
            sources[row] = found.size() + count;
            inPage[count++] = (int) (source - page * PageCursor.PAGE_ROWS);
        }
        copy(page, inPage, count, found);
        return VectorOps.take(found.build(), sources, rows);
    }

    private void copy(long page, int[] rows, int count, VectorBuilder target) {
        if (count > 0) {
            target.addAll(VectorOps.take(pages.page(page).vectors().get(0), rows, count), 0, count);
        }
    }
}
