/** Answers a fragment from chunks, reading as few of them as it can. */
@NullMarked
package tarn.store.columnar.scan;

import org.jspecify.annotations.NullMarked;
