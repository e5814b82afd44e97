/** What bundles serve on the REST and peer listeners. */
@Export
@NullMarked
@Version("2.0.0")
package tarn.api.http;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
