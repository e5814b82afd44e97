/** ORDER BY and top-N over blocks, and merging of sorted streams. */
@Export
@Version("1.0.0")
@NullMarked
package tarn.columns.sort;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
