/** The rules for the names of databases, tables, columns and column types. */
@Export
@NullMarked
@Version("1.0.0")
package tarn.kit.schema;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
