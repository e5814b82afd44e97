/** The write path, from a source of rows to a committed batch. */
@Export
@NullMarked
@Version("2.0.0")
package tarn.api.load;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
