/** The tokens of SQL: what a quote, an escape and a comment are, for statements, templates and files alike. */
@NullMarked
package tarn.query.planner.lex;

import org.jspecify.annotations.NullMarked;
