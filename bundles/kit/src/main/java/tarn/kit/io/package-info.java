/** Durable files, checksummed logs, streams and content hashes. */
@Export
@NullMarked
@Version("1.0.0")
package tarn.kit.io;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
