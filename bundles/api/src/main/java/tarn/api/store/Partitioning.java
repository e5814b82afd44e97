package tarn.api.store;

import java.time.temporal.ChronoUnit;

/** A table's partition rule: buckets of a timestamp column, counted as {@code increments} counts them in UTC. */
public record Partitioning(String column, ChronoUnit unit, long count) {}
