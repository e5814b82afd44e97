/** The Prometheus endpoint. */
@NullMarked
package tarn.metrics;

import org.jspecify.annotations.NullMarked;
