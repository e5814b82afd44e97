/** Applies mappings, which turn messages into rows of any number of tables, and stores the blobs that they extract. */
@NullMarked
package tarn.intake.mapping;

import org.jspecify.annotations.NullMarked;
