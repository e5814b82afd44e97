/** Tests of whole nodes. */
@NullMarked
package tarn.itests;

import org.jspecify.annotations.NullMarked;
