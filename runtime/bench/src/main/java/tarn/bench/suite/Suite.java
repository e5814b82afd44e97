package tarn.bench.suite;

/** A group of measurements that share their servers. */
public interface Suite {
    void run(Run run) throws Exception;
}
