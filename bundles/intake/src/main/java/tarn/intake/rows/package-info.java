/** Turns parsed values into typed rows: type inference, the conversion rules, and the passes over a body. */
@NullMarked
package tarn.intake.rows;

import org.jspecify.annotations.NullMarked;
