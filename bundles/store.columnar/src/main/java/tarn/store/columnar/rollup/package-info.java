/** Rollups, which summarise runs of sealed chunks: which runs get one, how it is encoded, and how it is found. */
@NullMarked
package tarn.store.columnar.rollup;

import org.jspecify.annotations.NullMarked;
