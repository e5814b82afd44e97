/** PLACEHOLDER */
@NullMarked
package tarn.ledger.state;

import org.jspecify.annotations.NullMarked;
