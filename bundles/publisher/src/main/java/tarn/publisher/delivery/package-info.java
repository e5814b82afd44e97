/** Sending spooled batches to operators: choosing targets, probing them and retrying. */
@NullMarked
package tarn.publisher.delivery;

import org.jspecify.annotations.NullMarked;
