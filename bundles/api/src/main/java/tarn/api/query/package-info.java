/** Expressions, the fragments that stores run, and casts. */
@Export
@NullMarked
@Version("2.0.0")
package tarn.api.query;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
