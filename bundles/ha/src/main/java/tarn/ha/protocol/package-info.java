/** PLACEHOLDER */
@NullMarked
package tarn.ha.protocol;

import org.jspecify.annotations.NullMarked;
