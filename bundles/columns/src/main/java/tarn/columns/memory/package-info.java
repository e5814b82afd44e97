/** The node-wide heap budget that running queries share. */
@Export
@Version("1.1.0")
@NullMarked
package tarn.columns.memory;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
