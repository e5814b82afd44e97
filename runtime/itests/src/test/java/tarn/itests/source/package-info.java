/** Rules for the layout of the source tree. */
@NullMarked
package tarn.itests.source;

import org.jspecify.annotations.NullMarked;
