/** Values to typed columns: the typing rules, and blocks that spill to disk. */
@NullMarked
package tarn.intake.rows;

import org.jspecify.annotations.NullMarked;
