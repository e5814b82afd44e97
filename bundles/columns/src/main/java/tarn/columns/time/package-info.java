/** Parsing, printing and bucketing of timestamps, which are UTC microseconds since 1970. */
@Export
@NullMarked
@Version("2.0.0")
package tarn.columns.time;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
