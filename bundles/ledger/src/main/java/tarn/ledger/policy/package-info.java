/** PLACEHOLDER */
@NullMarked
package tarn.ledger.policy;

import org.jspecify.annotations.NullMarked;
