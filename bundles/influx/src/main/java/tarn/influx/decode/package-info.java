/** Reads InfluxDB's line protocol. */
@NullMarked
package tarn.influx.decode;

import org.jspecify.annotations.NullMarked;
