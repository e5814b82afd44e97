/** PLACEHOLDER */
@NullMarked
package tarn.ledger.command;

import org.jspecify.annotations.NullMarked;
