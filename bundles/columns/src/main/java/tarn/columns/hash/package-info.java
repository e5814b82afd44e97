/** Hash tables that assign dense integer ids to values and to combinations of GROUP BY keys. */
@Export
@Version("1.0.0")
@NullMarked
package tarn.columns.hash;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
