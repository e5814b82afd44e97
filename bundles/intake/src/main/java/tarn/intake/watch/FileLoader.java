package tarn.intake.watch;

import java.io.IOException;
import java.io.InputStream;
import tarn.api.load.Delivery;

/** Loads what the watch directory has taken. */
public interface FileLoader {
    /** Whether an operator or a publisher is there to take rows. */
    boolean running();

    /** Returns once the rows are durable. The same content under the same id loads once, however often it is given. */
    void load(Delivery delivery, InputStream content, boolean sql, Taken taken) throws IOException;

    /** What identifies some content, and when it was taken. Both are the same after a crash. */
    record Taken(String id, long micros) {}
}
