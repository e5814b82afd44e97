/** The SQL front end as a service: statements in, plans out. */
@Export
@NullMarked
@Version("1.0.0")
package tarn.api.sql;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
