/** Readers of the statements that are not queries. */
@NullMarked
package tarn.query.planner.parse.statement;

import org.jspecify.annotations.NullMarked;
