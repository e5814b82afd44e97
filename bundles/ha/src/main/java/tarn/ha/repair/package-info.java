/** Restoring damaged rows from a replica. */
@NullMarked
package tarn.ha.repair;

import org.jspecify.annotations.NullMarked;
