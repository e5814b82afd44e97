/**
 * The Prometheus endpoint. It counts requests and queries, and serves them with the JVM's and the other bundles'
 * metrics.
 */
@NullMarked
package tarn.metrics;

import org.jspecify.annotations.NullMarked;
