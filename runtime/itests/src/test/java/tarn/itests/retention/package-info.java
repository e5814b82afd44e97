/** Retention, the storage limit and a full disk, on real nodes. */
@NullMarked
package tarn.itests.retention;

import org.jspecify.annotations.NullMarked;
