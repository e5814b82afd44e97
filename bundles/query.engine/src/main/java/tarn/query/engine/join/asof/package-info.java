/** ASOF joins, which merge two inputs that are sorted by time. */
@NullMarked
package tarn.query.engine.join.asof;

import org.jspecify.annotations.NullMarked;
