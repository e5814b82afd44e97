/** Changes to a parsed query on behalf of a caller, such as a dashboard's time range. */
@NullMarked
package tarn.query.planner.adjust;

import org.jspecify.annotations.NullMarked;
