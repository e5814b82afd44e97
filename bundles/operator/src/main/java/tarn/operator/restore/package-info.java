/** PLACEHOLDER */
@NullMarked
package tarn.operator.restore;

import org.jspecify.annotations.NullMarked;
