/** What every node has: launch properties, a home, saved settings, a dictionary and a status. */
@Export
@NullMarked
@Version("2.0.0")
package tarn.api.node;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
