/** The entry point of the {@code tarn} command, and the subcommands {@code run} and {@code network-key}. */
@NullMarked
package tarn.launcher;

import org.jspecify.annotations.NullMarked;
