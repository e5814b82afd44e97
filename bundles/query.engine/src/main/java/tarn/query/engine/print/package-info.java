/** The four output formats, printed from column vectors straight to bytes. */
@NullMarked
package tarn.query.engine.print;

import org.jspecify.annotations.NullMarked;
