/** The {@code ::} casts, which turn the values of a finished result into what is shown. */
@NullMarked
package tarn.query.engine.cast;

import org.jspecify.annotations.NullMarked;
