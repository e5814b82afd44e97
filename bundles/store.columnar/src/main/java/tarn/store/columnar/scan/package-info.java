/**
 * Runs a fragment over a table. It prunes chunks, answers from summaries where it can, and reads the rest in parallel.
 */
@NullMarked
package tarn.store.columnar.scan;

import org.jspecify.annotations.NullMarked;
