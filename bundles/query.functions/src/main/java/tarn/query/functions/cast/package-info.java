/** The functions behind CAST and TRY_CAST. */
@NullMarked
package tarn.query.functions.cast;

import org.jspecify.annotations.NullMarked;
