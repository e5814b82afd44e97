/** Helpers that several bundles need. */
@Export
@NullMarked
@Version("1.2.0")
package tarn.kit;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
