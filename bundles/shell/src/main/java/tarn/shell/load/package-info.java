/** {@code tarn load}: sends files to a node, and reports what became of their rows. */
@NullMarked
package tarn.shell.load;

import org.jspecify.annotations.NullMarked;
