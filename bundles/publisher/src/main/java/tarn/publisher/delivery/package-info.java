/** PLACEHOLDER */
@NullMarked
package tarn.publisher.delivery;

import org.jspecify.annotations.NullMarked;
