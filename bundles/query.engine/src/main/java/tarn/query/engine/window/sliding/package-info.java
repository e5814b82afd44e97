/** Counts, sums and extremes of sliding frames in constant time per row, for many partitions at once. */
@NullMarked
package tarn.query.engine.window.sliding;

import org.jspecify.annotations.NullMarked;
