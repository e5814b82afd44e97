/**
 * What the stores share: SQLite databases, sessions with cached statements, and the tables of receipts and checksums.
 */
@Export
@NullMarked
@Version("2.0.0")
package tarn.jdbc;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
