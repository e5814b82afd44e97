/** What the optimizer's passes can tell about expressions and plans, and the rewrites that they share. */
@NullMarked
package tarn.query.planner.rewrite;

import org.jspecify.annotations.NullMarked;
