/** Handles data that could not be loaded: the error directory, and the log behind {@code get refused rows}. */
@NullMarked
package tarn.intake.rejection;

import org.jspecify.annotations.NullMarked;
