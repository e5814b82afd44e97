/** What the stores share: SQLite files, sessions and receipts. */
@Export
@NullMarked
@Version("2.0.0")
package tarn.jdbc;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
