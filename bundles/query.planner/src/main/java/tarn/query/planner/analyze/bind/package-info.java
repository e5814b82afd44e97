/** Binds the expressions of one SELECT, and collects their aggregates, windows and subqueries. */
@NullMarked
package tarn.query.planner.analyze.bind;

import org.jspecify.annotations.NullMarked;
