/** The CSV decoder: finds a file's separator, header and decimal mark, and writes its rows. */
@NullMarked
package tarn.csv;

import org.jspecify.annotations.NullMarked;
