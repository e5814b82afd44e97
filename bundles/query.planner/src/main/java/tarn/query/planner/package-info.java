/** The planner service, which turns SQL into a plan, and its cache of statements. */
@NullMarked
package tarn.query.planner;

import org.jspecify.annotations.NullMarked;
