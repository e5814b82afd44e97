/** The log of ledger changes that the masters replicate with Apache Ratis, and serve to the nodes. */
@NullMarked
package tarn.ledger.raft;

import org.jspecify.annotations.NullMarked;
