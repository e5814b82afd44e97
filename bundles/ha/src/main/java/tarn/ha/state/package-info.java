/** PLACEHOLDER */
@NullMarked
package tarn.ha.state;

import org.jspecify.annotations.NullMarked;
