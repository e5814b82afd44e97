/** PLACEHOLDER */
@NullMarked
package tarn.query.planner.parse;

import org.jspecify.annotations.NullMarked;
