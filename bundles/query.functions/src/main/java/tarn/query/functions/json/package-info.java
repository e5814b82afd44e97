/** Paths into the arrays and objects that are stored as JSON text. */
@NullMarked
package tarn.query.functions.json;

import org.jspecify.annotations.NullMarked;
