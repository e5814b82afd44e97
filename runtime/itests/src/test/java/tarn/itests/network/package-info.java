/** The ledger, replication and remote commands, across several nodes. */
@NullMarked
package tarn.itests.network;

import org.jspecify.annotations.NullMarked;
