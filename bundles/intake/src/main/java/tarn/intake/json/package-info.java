/** Parses JSON bodies into rows, on one thread or several, and writes values and rows back as JSON. */
@NullMarked
package tarn.intake.json;

import org.jspecify.annotations.NullMarked;
