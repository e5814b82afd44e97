/** Functions that choose one of their arguments. */
@NullMarked
package tarn.query.functions.conditional;

import org.jspecify.annotations.NullMarked;
