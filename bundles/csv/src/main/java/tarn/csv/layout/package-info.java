/** Finds a CSV file's separator, header, footers and decimal mark. */
@NullMarked
package tarn.csv.layout;

import org.jspecify.annotations.NullMarked;
