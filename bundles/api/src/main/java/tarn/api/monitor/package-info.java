/** Metrics that bundles offer to monitoring systems. */
@Export
@NullMarked
@Version("2.0.0")
package tarn.api.monitor;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
