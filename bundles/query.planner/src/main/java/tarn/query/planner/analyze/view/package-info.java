/** Splits a materialized view's query into partial groups that can be stored, and the rest. */
@NullMarked
package tarn.query.planner.analyze.view;

import org.jspecify.annotations.NullMarked;
