/** The {@code blockchain} commands, and those that show which clusters hold which tables. */
@NullMarked
package tarn.ledger.command;

import org.jspecify.annotations.NullMarked;
