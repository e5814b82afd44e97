/** Selecting the rows that satisfy a condition, from decoded vectors or through in-memory column indexes. */
@Export
@Version("1.0.0")
@NullMarked
package tarn.columns.filter;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
