/** Deletes archive files: by age, for space, and once their rows are gone. */
@NullMarked
package tarn.operator.prune;

import org.jspecify.annotations.NullMarked;
