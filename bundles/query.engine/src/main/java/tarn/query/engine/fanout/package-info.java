/** Finds the sites that hold a table, sends a fragment to each, and fails over between a cluster's members. */
@NullMarked
package tarn.query.engine.fanout;

import org.jspecify.annotations.NullMarked;
