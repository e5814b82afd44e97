/** Received bytes, and the memory that requests share. */
@NullMarked
package tarn.intake.body;

import org.jspecify.annotations.NullMarked;
