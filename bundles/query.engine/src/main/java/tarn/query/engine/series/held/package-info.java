/** Computes held values. Sites sum up spans of readings, and the query node joins the spans of each series. */
@NullMarked
package tarn.query.engine.series.held;

import org.jspecify.annotations.NullMarked;
