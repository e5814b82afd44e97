/** The functions behind trailing casts and the formulas of {@code ::function}. */
@NullMarked
package tarn.query.functions.result;

import org.jspecify.annotations.NullMarked;
