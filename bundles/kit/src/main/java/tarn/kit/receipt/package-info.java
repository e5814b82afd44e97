/** Paging through receipts, and the notes on them that several bundles read. */
@Export
@NullMarked
@Version("1.0.0")
package tarn.kit.receipt;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
