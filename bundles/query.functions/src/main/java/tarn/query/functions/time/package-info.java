/** Functions of times. */
@NullMarked
package tarn.query.functions.time;

import org.jspecify.annotations.NullMarked;
