/** The names that a clause can see, and the columns that they stand for. */
@NullMarked
package tarn.query.planner.analyze.scope;

import org.jspecify.annotations.NullMarked;
