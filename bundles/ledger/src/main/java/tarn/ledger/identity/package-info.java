/** Who this node is: its member id, its own policy and cluster, and the detection of a home that was copied. */
@NullMarked
package tarn.ledger.identity;

import org.jspecify.annotations.NullMarked;
