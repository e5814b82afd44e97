/** Starts nodes on loopback, and talks to them as a client would. */
@NullMarked
package tarn.itests.harness;

import org.jspecify.annotations.NullMarked;
