/** The local copy of the policies, and the commands on them. */
@NullMarked
package tarn.ledger;

import org.jspecify.annotations.NullMarked;
