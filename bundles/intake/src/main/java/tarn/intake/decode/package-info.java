/** Decodes unmapped JSON bodies into the rows of one table, on one thread or several. */
@NullMarked
package tarn.intake.decode;

import org.jspecify.annotations.NullMarked;
