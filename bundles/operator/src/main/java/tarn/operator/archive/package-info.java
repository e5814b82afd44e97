/** Second copies of stored rows: the JSON files of the archive with their index, and the log of recent commits. */
@NullMarked
package tarn.operator.archive;

import org.jspecify.annotations.NullMarked;
