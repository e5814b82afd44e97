/** The Grafana JSON data source. */
@NullMarked
package tarn.grafana;

import org.jspecify.annotations.NullMarked;
