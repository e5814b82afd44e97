/** The web console, Grafana's data source and the metrics, on running nodes. */
@NullMarked
package tarn.itests.web;

import org.jspecify.annotations.NullMarked;
