/** Percentiles, exact and approximate. */
@NullMarked
package tarn.query.functions.percentile;

import org.jspecify.annotations.NullMarked;
