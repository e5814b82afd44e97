/** Deletes the blobs that mappings stored, once their rows are gone. */
@NullMarked
package tarn.intake.blob;

import org.jspecify.annotations.NullMarked;
