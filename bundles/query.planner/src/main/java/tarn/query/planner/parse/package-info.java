/**
 * Parses SQL text into a syntax tree. Tarn's own syntax is read token by token; JSQLParser reads the clauses and
 * operators.
 */
@NullMarked
package tarn.query.planner.parse;

import org.jspecify.annotations.NullMarked;
