/** Replication within a cluster. */
@NullMarked
package tarn.ha;

import org.jspecify.annotations.NullMarked;
