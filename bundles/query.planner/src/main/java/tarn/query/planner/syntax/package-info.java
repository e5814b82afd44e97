/**
 * The syntax tree that the parser builds and the analyzer reads, with the literals, intervals and errors that both use.
 */
@NullMarked
package tarn.query.planner.syntax;

import org.jspecify.annotations.NullMarked;
