/** The values that trailing casts and formulas take and return. */
@Export
@Version("1.0.0")
@NullMarked
package tarn.columns.cast;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
