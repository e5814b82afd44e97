/** Computes the ranking functions, the value functions and any aggregate over a window's frames. */
@NullMarked
package tarn.query.engine.window.call;

import org.jspecify.annotations.NullMarked;
