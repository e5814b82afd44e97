/** A window's ordered rows, and the bounds of their frames. */
@NullMarked
package tarn.query.engine.window.frame;

import org.jspecify.annotations.NullMarked;
