/** A chunk of rows: its parts, its summaries, and the cache that they are read through. */
@NullMarked
package tarn.store.columnar.chunk;

import org.jspecify.annotations.NullMarked;
