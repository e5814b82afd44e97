/** Calls to other nodes. */
@Export
@NullMarked
@Version("1.1.0")
package tarn.api.net;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
