/** Resolves a statement's names and types against a schema, and builds its plan. */
@NullMarked
package tarn.query.planner.analyze;

import org.jspecify.annotations.NullMarked;
