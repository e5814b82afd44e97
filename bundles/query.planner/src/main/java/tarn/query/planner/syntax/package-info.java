/** PLACEHOLDER */
@NullMarked
package tarn.query.planner.syntax;

import org.jspecify.annotations.NullMarked;
