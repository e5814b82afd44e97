/** Databases, the storage engines that hold them, and the receipts and repairs of their rows. */
@Export
@NullMarked
@Version("2.0.0")
package tarn.api.store;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
