/** The web console. */
@NullMarked
package tarn.console;

import org.jspecify.annotations.NullMarked;
