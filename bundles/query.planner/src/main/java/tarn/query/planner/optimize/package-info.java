/** Rewrites a plan, in a few fixed passes, so that the sites do as much of its work as they can. */
@NullMarked
package tarn.query.planner.optimize;

import org.jspecify.annotations.NullMarked;
