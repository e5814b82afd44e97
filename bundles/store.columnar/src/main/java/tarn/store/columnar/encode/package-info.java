/** Encodes rows as a chunk: its columns, its choice of grouping sets, and its summaries. */
@NullMarked
package tarn.store.columnar.encode;

import org.jspecify.annotations.NullMarked;
