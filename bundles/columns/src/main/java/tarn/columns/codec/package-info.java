/** The binary encoding of vectors, blocks and receipts, used on disk, in spill files and between peers. */
@Export
@NullMarked
@Version("2.0.0")
package tarn.columns.codec;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
