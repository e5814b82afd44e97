/** The network's policies, and the topology that they describe. */
@Export
@NullMarked
@Version("2.0.0")
package tarn.api.ledger;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
