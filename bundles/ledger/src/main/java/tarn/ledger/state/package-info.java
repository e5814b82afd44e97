/**
 * The local copy of the ledger: its policies, their versions, the rules for applying and merging changes, and its
 * files. Nothing here calls the network.
 */
@NullMarked
package tarn.ledger.state;

import org.jspecify.annotations.NullMarked;
