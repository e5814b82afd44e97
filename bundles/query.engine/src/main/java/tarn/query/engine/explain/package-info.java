/** EXPLAIN: a plan, or the record of its run, as a result. */
@NullMarked
package tarn.query.engine.explain;

import org.jspecify.annotations.NullMarked;
