/** The ledger's services, and the thread that keeps the local copy in step with the masters. */
@NullMarked
package tarn.ledger;

import org.jspecify.annotations.NullMarked;
