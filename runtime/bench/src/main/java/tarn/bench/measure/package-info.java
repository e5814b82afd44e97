/** Timing, and the table of results. */
@NullMarked
package tarn.bench.measure;

import org.jspecify.annotations.NullMarked;
