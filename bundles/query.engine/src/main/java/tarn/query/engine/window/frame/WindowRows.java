package tarn.query.engine.window.frame;

import java.util.Iterator;
import tarn.api.command.Cancellation;

/** The rows of a window, which each call reads at its own pace. */
public interface WindowRows {
    /** Reads from the first block on. While rows still arrive, an iterator that has ended may go on later. */
    Iterator<WindowBlock> read();

    int partitionCount();

    /** How many rows of each partition have arrived. The array may be longer than the count. */
    long[] partitionSizes();

    /** Rows that are complete, and come one partition after the other. */
    interface Sorted extends WindowRows {
        /** The number of rows before each partition. */
        long[] partitionStarts();

        /** One block's frames may take very many rows, so whoever reads them checks this. */
        Cancellation cancellation();
    }
}
