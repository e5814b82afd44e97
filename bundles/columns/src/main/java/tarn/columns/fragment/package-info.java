/** Runs a whole query fragment (filter, then projection, sorting or grouping) over a stream of blocks. */
@Export
@Version("1.0.0")
@NullMarked
package tarn.columns.fragment;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
