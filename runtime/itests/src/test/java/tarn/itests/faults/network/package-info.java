/** The network that the fault run tests, its load, and the checks of what it answers. */
@NullMarked
package tarn.itests.faults.network;

import org.jspecify.annotations.NullMarked;
