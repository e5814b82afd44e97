/** What the bundles that accept rows share: buffer thresholds and the reply to a load. */
@Export
@NullMarked
@Version("1.0.0")
package tarn.kit.load;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
