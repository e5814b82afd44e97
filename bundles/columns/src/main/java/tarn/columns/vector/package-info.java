/** Building, slicing and converting vectors and blocks, sets of their rows, and the rules for single values. */
@Export
@Version("1.0.0")
@NullMarked
package tarn.columns.vector;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
