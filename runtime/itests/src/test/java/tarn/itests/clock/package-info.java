/** Nodes whose wall clock steps. */
@NullMarked
package tarn.itests.clock;

import org.jspecify.annotations.NullMarked;
