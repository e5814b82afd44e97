/** Every way of loading rows, on running nodes. */
@NullMarked
package tarn.itests.ingest;

import org.jspecify.annotations.NullMarked;
