package tarn.query.engine.output;

import java.io.IOException;
import java.util.function.Function;
import java.util.function.IntConsumer;
import tarn.columns.memory.MemoryBudget;
import tarn.kit.concurrent.ParallelRunner;

/** Prints the rows of a page, on two threads if there are enough of them. */
record ParallelPagePrinter(PrintBuffer out, ParallelRunner printRunner) {
    /** This many values take about half a millisecond to print, which is worth waking a second thread for. */
    private static final int VALUES_PER_SLICE = 12_000;

    /** The second thread stops at this many bytes. The rest of its slice goes into the next round. */
    private static final int BYTES_PER_SLICE = 448 << 10;

    /** Prints from a row to the page's end. The function makes what prints one row into a buffer. */
    void print(ResultPage page, int from, Function<PrintBuffer, IntConsumer> writers) throws IOException {
        IntConsumer writer = writers.apply(out);
        int row = from;
        boolean large = (long) page.rows() * page.block().vectors().size() >= VALUES_PER_SLICE;
        if (large
                && ParallelRunner.MAX_WORKERS > 1
                && MemoryBudget.used() + BYTES_PER_SLICE < MemoryBudget.limit() / 4
                && !page.hasLongText()) {
            row = printInParallel(page, writer, writers, row);
        }
        print(writer, row, page.to());
    }

    private void print(IntConsumer writer, int from, int to) throws IOException {
        for (int row = from; row < to; row++) {
            writer.accept(row);
            out.endRow();
        }
    }

    /**
     * In each round this thread prints one slice, and a second thread the next. Returns the first row that is not yet
     * printed.
     */
    private int printInParallel(
            ResultPage page, IntConsumer writer, Function<PrintBuffer, IntConsumer> writers, int from)
            throws IOException {
        int rowsPerSlice = Math.max(1, VALUES_PER_SLICE / page.block().vectors().size());
        int[] next = {from};
        try (MemoryBudget.Reservation memory = MemoryBudget.reserve()) {
            memory.growBuffer(BYTES_PER_SLICE);
            PrintBuffer secondBuffer = out.newSibling(BYTES_PER_SLICE);
            IntConsumer secondWriter = writers.apply(secondBuffer);
            while (page.to() - next[0] > rowsPerSlice / 2 + 1) {
                int start = next[0];
                int middle = start + Math.min(rowsPerSlice, (page.to() - start) / 2);
                int end = Math.min(page.to(), middle + rowsPerSlice);
                next[0] = middle;
                printRunner.run(
                        2,
                        worker -> {
                            if (worker == 0) {
                                print(writer, start, middle);
                            } else {
                                next[0] = printSecondSlice(secondWriter, secondBuffer, middle, end);
                            }
                        },
                        () -> {});
                out.flush();
                secondBuffer.flush();
            }
        }
        return next[0];
    }

    private int printSecondSlice(IntConsumer writer, PrintBuffer secondBuffer, int from, int to) {
        int row = from;
        while (row < to && secondBuffer.position() < BYTES_PER_SLICE) {
            writer.accept(row++);
        }
        return row;
    }
}
