package tarn.bench.engine;

import java.util.List;
import tarn.bench.data.BenchmarkQuery;
import tarn.bench.measure.AnswerComparison;
import tarn.bench.measure.RepeatTimer;

/** Something that holds a dataset and answers queries on it. */
public interface BenchmarkEngine {
    String name();

    /** The rows of a query, in the form that {@link AnswerComparison} compares. */
    List<List<Object>> answer(String table, BenchmarkQuery query) throws Exception;

    /** The median time to run a query and read its whole reply. */
    double millis(String table, BenchmarkQuery query, RepeatTimer timer) throws Exception;
}
