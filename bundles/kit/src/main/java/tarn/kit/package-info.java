/** What most bundles begin with: the options of a command, and a background thread. */
@Export
@NullMarked
@Version("2.0.0")
package tarn.kit;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
