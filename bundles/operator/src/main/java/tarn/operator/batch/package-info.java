/** What a batch is given as it is loaded: its id, its receipt and the system columns of its rows. */
@NullMarked
package tarn.operator.batch;

import org.jspecify.annotations.NullMarked;
