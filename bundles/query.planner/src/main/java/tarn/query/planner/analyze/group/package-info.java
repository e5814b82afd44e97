/** Plans the grouping of one SELECT: aggregates, DISTINCT in them, held values and gap fill. */
@NullMarked
package tarn.query.planner.analyze.group;

import org.jspecify.annotations.NullMarked;
