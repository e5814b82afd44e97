/** Replacing bundles on running nodes. */
@NullMarked
package tarn.itests.update;

import org.jspecify.annotations.NullMarked;
