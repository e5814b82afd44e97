package tarn.query.engine.output;

import java.io.IOException;
import java.io.OutputStream;
import java.util.Map;

/** Prints one result as its rows arrive. The target is opened only when the first buffer is full, or at the end. */
public interface ResultPrinter {
    void print(ResultPage page) throws IOException;

    /** Ends the result. Empty statistics are left out. */
    void finish(Map<String, Object> statistics) throws IOException;

    /** Opens the output stream. The printer does not close it. */
    @FunctionalInterface
    interface PrintTarget {
        OutputStream open() throws IOException;
    }
}
