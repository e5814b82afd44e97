/** Converts rows to the names and types that ALTER TABLE has given their columns. */
@Export
@NullMarked
@Version("1.0.0")
package tarn.columns.alter;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
