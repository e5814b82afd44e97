/** PLACEHOLDER */
@NullMarked
package tarn.query.planner.analyze;

import org.jspecify.annotations.NullMarked;
