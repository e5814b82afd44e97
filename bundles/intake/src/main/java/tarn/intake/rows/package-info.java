/** Turns parsed values into typed rows: type inference, odd values, the time column, and the passes over a body. */
@NullMarked
package tarn.intake.rows;

import org.jspecify.annotations.NullMarked;
