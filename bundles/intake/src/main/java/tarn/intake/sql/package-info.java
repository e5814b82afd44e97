/** SQL files, which are parsed into rows and never executed. */
@NullMarked
package tarn.intake.sql;

import org.jspecify.annotations.NullMarked;
