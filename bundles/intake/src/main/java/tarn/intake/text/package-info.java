/** Text utilities for parsing: sizes, a dictionary of distinct strings, broken characters, and excerpts for errors. */
@NullMarked
package tarn.intake.text;

import org.jspecify.annotations.NullMarked;
