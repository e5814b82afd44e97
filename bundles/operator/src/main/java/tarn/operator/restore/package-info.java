/** Restoring missing or damaged rows from the archive and the log of recent commits. */
@NullMarked
package tarn.operator.restore;

import org.jspecify.annotations.NullMarked;
