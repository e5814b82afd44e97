/** Rows in columnar form: schemas, typed vectors, and the blocks that pass between bundles. */
@Export
@NullMarked
@Version("2.0.0")
package tarn.api.data;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
