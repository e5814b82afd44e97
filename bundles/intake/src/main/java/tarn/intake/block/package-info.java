/** PLACEHOLDER */
@NullMarked
package tarn.intake.block;

import org.jspecify.annotations.NullMarked;
