/** Vectorised evaluation of SQL expressions: arithmetic, comparisons, logic and text functions. */
@Export
@Version("1.1.0")
@NullMarked
package tarn.columns.expression;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
