/** The watch directories: files are taken whole, and loaded once. */
@NullMarked
package tarn.intake.watch;

import org.jspecify.annotations.NullMarked;
