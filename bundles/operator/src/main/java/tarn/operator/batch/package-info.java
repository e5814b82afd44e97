/** PLACEHOLDER */
@NullMarked
package tarn.operator.batch;

import org.jspecify.annotations.NullMarked;
