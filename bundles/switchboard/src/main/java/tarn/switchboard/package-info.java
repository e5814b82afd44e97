/** PLACEHOLDER */
@NullMarked
package tarn.switchboard;

import org.jspecify.annotations.NullMarked;
