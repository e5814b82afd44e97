/** The console. */
@NullMarked
package tarn.shell;

import org.jspecify.annotations.NullMarked;
