/** Detects acknowledged commits that a database has lost, so that they can be restored. */
@Export
@Version("1.0.0")
@NullMarked
package tarn.api.recovery;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
