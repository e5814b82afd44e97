/** Calls to other nodes. */
@Export
@NullMarked
@Version("2.0.0")
package tarn.api.net;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
