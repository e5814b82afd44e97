/** What a bundle provides to add a scalar function or an aggregate to SQL. */
@Export
@NullMarked
@Version("1.1.0")
package tarn.api.function;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
