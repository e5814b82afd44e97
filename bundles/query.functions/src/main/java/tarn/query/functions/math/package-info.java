/** Functions of numbers. */
@NullMarked
package tarn.query.functions.math;

import org.jspecify.annotations.NullMarked;
