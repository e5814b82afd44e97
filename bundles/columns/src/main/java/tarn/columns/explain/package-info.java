/** Plans and expressions as text, for EXPLAIN. */
@Export
@NullMarked
@Version("1.0.0")
package tarn.columns.explain;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
