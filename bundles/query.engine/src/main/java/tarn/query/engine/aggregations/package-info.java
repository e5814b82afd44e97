/** AnyLog's commands for aggregations, which materialized views serve. */
@NullMarked
package tarn.query.engine.aggregations;

import org.jspecify.annotations.NullMarked;
