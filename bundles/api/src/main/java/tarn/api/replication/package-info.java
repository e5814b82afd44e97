/** Copies rows between the members of a cluster. */
@Export
@Version("1.0.0")
@NullMarked
package tarn.api.replication;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
