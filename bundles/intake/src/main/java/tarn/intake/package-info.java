/** Takes rows in: JSON to typed batches, plainly or by a mapping, from requests and from the watch directory. */
@NullMarked
package tarn.intake;

import org.jspecify.annotations.NullMarked;
