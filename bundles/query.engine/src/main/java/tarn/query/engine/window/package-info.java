/** The operators of window functions, which bring each partition's rows into order. */
@NullMarked
package tarn.query.engine.window;

import org.jspecify.annotations.NullMarked;
