/** Text utilities for parsing: the size of a string, a dictionary of distinct strings, and excerpts for errors. */
@NullMarked
package tarn.intake.text;

import org.jspecify.annotations.NullMarked;
