/** The {@code tarn} command: it reads the flags, prepares the home and runs the framework. */
@NullMarked
package tarn.launcher;

import org.jspecify.annotations.NullMarked;
