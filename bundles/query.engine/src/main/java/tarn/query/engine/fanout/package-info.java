/** Finds who holds a table, runs fragments there, and fails over between the members of a cluster. */
@NullMarked
package tarn.query.engine.fanout;

import org.jspecify.annotations.NullMarked;
