/** Turns the Python expressions of {@code ::function} into those of SQL. */
@NullMarked
package tarn.query.planner.formula;

import org.jspecify.annotations.NullMarked;
