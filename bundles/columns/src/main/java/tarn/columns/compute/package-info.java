/** Expressions, aggregates and sorting over blocks. */
@Export
@NullMarked
@Version("1.1.0")
package tarn.columns.compute;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
