/** Reading JSON bodies as rows. */
@NullMarked
package tarn.intake.json;

import org.jspecify.annotations.NullMarked;
