/**
 * The Grafana JSON data source. It turns a panel's request into a query or a command, and the result into Grafana's
 * frames.
 */
@NullMarked
package tarn.grafana;

import org.jspecify.annotations.NullMarked;
