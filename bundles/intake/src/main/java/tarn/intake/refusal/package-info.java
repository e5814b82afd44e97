/** What could not be loaded: the error directory, and the list of recent reasons. */
@NullMarked
package tarn.intake.refusal;

import org.jspecify.annotations.NullMarked;
