/** Functions between text and its codes. */
@NullMarked
package tarn.query.functions.encoding;

import org.jspecify.annotations.NullMarked;
