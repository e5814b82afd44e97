/**
 * Polls the watch directories for data files and blobs. A file is claimed once it is complete, and loads exactly once.
 */
@NullMarked
package tarn.intake.watch;

import org.jspecify.annotations.NullMarked;
