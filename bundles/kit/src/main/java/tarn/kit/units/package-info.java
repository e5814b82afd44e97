/** Lengths of time and sizes, as commands and queries spell them. */
@Export
@NullMarked
@Version("1.0.0")
package tarn.kit.units;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
