/** Filters that a join learns from one side and gives to the scans of the other. */
@NullMarked
package tarn.query.engine.join.filter;

import org.jspecify.annotations.NullMarked;
