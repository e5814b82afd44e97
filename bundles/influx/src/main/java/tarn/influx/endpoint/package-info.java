/** The part of InfluxDB's HTTP API that its clients use to write. */
@NullMarked
package tarn.influx.endpoint;

import org.jspecify.annotations.NullMarked;
