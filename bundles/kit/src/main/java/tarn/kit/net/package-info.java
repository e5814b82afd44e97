/** Builds the calls that commands make to peers. */
@Export
@NullMarked
@Version("1.0.0")
package tarn.kit.net;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
