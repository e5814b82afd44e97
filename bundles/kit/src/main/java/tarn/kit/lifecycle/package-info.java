/** Stops or restarts the node from inside a bundle. */
@Export
@NullMarked
@Version("1.0.0")
package tarn.kit.lifecycle;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
