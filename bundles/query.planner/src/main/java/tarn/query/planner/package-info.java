/** SQL text to a plan. */
@NullMarked
package tarn.query.planner;

import org.jspecify.annotations.NullMarked;
