/** Commands, their help and their replies. */
@Export
@NullMarked
@Version("2.0.0")
package tarn.api.command;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
