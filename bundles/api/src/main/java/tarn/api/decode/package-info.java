/** Input formats: a decoder reads a body and writes typed rows, and the intake does the rest. */
@Export
@NullMarked
@Version("1.0.0")
package tarn.api.decode;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
