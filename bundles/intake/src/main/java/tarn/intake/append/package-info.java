/** Watched files of lines, which a logger may append to: what one piece leaves for the next. */
@NullMarked
package tarn.intake.append;

import org.jspecify.annotations.NullMarked;
