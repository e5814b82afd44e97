/** The one failure type that crosses bundles. */
@Export
@NullMarked
@Version("1.1.0")
package tarn.api.error;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
