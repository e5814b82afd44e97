/** Calls to peers. */
@NullMarked
package tarn.network;

import org.jspecify.annotations.NullMarked;
