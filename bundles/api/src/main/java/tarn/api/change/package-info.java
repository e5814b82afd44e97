/** Changes to stored rows and tables: how they are committed, recorded and replicated. */
@Export
@Version("1.0.0")
@NullMarked
package tarn.api.change;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
