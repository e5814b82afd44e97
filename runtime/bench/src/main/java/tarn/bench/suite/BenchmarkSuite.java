package tarn.bench.suite;

/** A group of measurements that share their servers. */
public interface BenchmarkSuite {
    void run(SuiteContext suiteContext) throws Exception;
}
