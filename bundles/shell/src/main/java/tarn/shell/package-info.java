/** The console and Gogo, both inside a node and as a client of a node in another process. */
@NullMarked
package tarn.shell;

import org.jspecify.annotations.NullMarked;
