/** The replicated log of policies that the masters keep. */
@NullMarked
package tarn.ledger.raft;

import org.jspecify.annotations.NullMarked;
