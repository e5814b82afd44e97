/** Users, and the record of what they change. */
@Export
@NullMarked
@Version("1.0.0")
package tarn.api.access;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
