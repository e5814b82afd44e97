/** Stored chunks, and the reading of their columns and summaries through the part cache. */
@NullMarked
package tarn.store.columnar.chunk;

import org.jspecify.annotations.NullMarked;
