/** Holds parsed rows as column blocks, in memory and in a spill file. */
@NullMarked
package tarn.intake.block;

import org.jspecify.annotations.NullMarked;
