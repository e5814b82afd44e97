/** Buffers for received bytes, their temporary files, and the memory budget that requests share. */
@NullMarked
package tarn.intake.body;

import org.jspecify.annotations.NullMarked;
