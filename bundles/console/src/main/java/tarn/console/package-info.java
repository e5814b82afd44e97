/** Serves the web console. Its pages are in this bundle's resources. */
@NullMarked
package tarn.console;

import org.jspecify.annotations.NullMarked;
