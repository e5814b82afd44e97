/** Fan-out, merge, casts and output formats. */
@NullMarked
package tarn.query.engine;

import org.jspecify.annotations.NullMarked;
