/** Keeps secrets and data from callers and destinations that may not have them. */
@Export
@NullMarked
@Version("1.0.0")
package tarn.kit.security;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
