/** JSON to typed batches, streaming buffers and the watch directory. */
@NullMarked
package tarn.intake;

import org.jspecify.annotations.NullMarked;
