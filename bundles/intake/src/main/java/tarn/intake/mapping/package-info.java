/** Applies mappings: messages in, rows of any number of tables out. */
@NullMarked
package tarn.intake.mapping;

import org.jspecify.annotations.NullMarked;
