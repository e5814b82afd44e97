/** Generated rows, and the queries that are asked of them. */
@NullMarked
package tarn.bench.data;

import org.jspecify.annotations.NullMarked;
