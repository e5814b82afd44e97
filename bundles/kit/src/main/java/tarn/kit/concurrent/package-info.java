/** Thread pools, group commit and a cache: ways to share work between threads. */
@Export
@NullMarked
@Version("1.0.0")
package tarn.kit.concurrent;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
