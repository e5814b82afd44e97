/** The {@code ::} casts, which convert and format the values of a finished result. */
@NullMarked
package tarn.query.engine.cast;

import org.jspecify.annotations.NullMarked;
