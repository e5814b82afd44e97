/** GROUP BY and the aggregate functions, with partial states that merge exactly across threads and nodes. */
@Export
@Version("1.0.0")
@NullMarked
package tarn.columns.aggregate;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
