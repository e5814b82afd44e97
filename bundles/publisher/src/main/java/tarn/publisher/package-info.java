/** Forwarding of batches to operators. */
@NullMarked
package tarn.publisher;

import org.jspecify.annotations.NullMarked;
