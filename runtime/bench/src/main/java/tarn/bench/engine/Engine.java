package tarn.bench.engine;

import java.util.List;
import tarn.bench.data.Query;
import tarn.bench.measure.Answers;
import tarn.bench.measure.Timer;

/** Something that holds a dataset and answers queries on it. */
public interface Engine {
    String name();

    /** The rows of a query, in {@link Answers}' form. */
    List<List<Object>> answer(String table, Query query) throws Exception;

    /** The median time to run a query and read its whole reply. */
    double millis(String table, Query query, Timer timer) throws Exception;
}
