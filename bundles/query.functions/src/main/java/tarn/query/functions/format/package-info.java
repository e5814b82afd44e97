/** Functions that print or read values by a pattern. */
@NullMarked
package tarn.query.functions.format;

import org.jspecify.annotations.NullMarked;
