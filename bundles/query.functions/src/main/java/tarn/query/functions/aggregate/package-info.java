/** Aggregates of moments, truth values and text. */
@NullMarked
package tarn.query.functions.aggregate;

import org.jspecify.annotations.NullMarked;
