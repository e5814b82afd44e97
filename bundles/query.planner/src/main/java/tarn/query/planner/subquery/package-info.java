/** The optimizer's passes that turn subqueries into constants and plain joins. */
@NullMarked
package tarn.query.planner.subquery;

import org.jspecify.annotations.NullMarked;
