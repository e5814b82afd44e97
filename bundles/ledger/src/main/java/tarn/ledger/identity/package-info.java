/** PLACEHOLDER */
@NullMarked
package tarn.ledger.identity;

import org.jspecify.annotations.NullMarked;
