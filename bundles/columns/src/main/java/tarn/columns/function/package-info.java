/** What the author of a SQL function builds on: a base class, and loops over vectors. */
@Export
@NullMarked
@Version("1.0.0")
package tarn.columns.function;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
