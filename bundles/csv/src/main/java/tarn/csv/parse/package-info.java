/** Splits CSV text into records and cells. */
@NullMarked
package tarn.csv.parse;

import org.jspecify.annotations.NullMarked;
