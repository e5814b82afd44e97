/** PLACEHOLDER */
@NullMarked
package tarn.operator.write;

import org.jspecify.annotations.NullMarked;
