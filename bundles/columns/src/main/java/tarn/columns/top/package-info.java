/** Keeps the first rows of each group, in a store or at the query node. */
@Export
@NullMarked
@Version("1.0.0")
package tarn.columns.top;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
