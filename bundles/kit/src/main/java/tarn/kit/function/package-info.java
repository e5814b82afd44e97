/** Borrowing the functions of a node's libraries. */
@Export
@NullMarked
@Version("1.0.0")
package tarn.kit.function;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
