/** Converts SQL files from the watch directory to JSON rows. The statements are parsed and never executed. */
@NullMarked
package tarn.intake.sql;

import org.jspecify.annotations.NullMarked;
