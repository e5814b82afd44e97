/** Joins by keys and by ranges, in memory and on disk. */
@NullMarked
package tarn.query.engine.join;

import org.jspecify.annotations.NullMarked;
