/** Turns a parsed statement into a plain plan tree, in which every name is a column and every value has a type. */
@NullMarked
package tarn.query.planner.analyze;

import org.jspecify.annotations.NullMarked;
