/** Blocks that do not fit in a query's memory, kept in temporary files. */
@Export
@NullMarked
@Version("1.0.0")
package tarn.columns.spill;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
