/** {@code tarn demo}, which runs nodes as child processes and loads sample readings. */
@NullMarked
package tarn.launcher.demo;

import org.jspecify.annotations.NullMarked;
