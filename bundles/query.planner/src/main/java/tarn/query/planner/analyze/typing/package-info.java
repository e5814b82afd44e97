/** The types of expressions: conversions, operators, casts, and the choice of a function's signature. */
@NullMarked
package tarn.query.planner.analyze.typing;

import org.jspecify.annotations.NullMarked;
