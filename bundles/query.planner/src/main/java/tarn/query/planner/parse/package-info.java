/**
 * Parses SQL text into a syntax tree. Names, literals and Tarn's own syntax are rewritten token by token, JSQLParser
 * reads the whole query, and its tree is converted.
 */
@NullMarked
package tarn.query.planner.parse;

import org.jspecify.annotations.NullMarked;
