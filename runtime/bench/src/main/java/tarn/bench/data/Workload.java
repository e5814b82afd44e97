package tarn.bench.data;

import java.util.List;

/** Some rows of a dataset, and the queries to ask of them. */
public record Workload(String title, Dataset data, long rows, List<BenchmarkQuery> queries) {}
