/** The tree of steps that answers a query. */
@Export
@NullMarked
@Version("1.0.0")
package tarn.api.plan;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
