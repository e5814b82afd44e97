/** The records of running and recent queries, for the query reports and metrics. */
@NullMarked
package tarn.query.engine.history;

import org.jspecify.annotations.NullMarked;
