/** Reading and printing JSON, and the bring expressions that pick values from it. */
@Export
@NullMarked
@Version("1.0.0")
package tarn.kit.json;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
