/** Random nested queries, and the databases that say what their answers are. */
@NullMarked
package tarn.query.engine.differential;

import org.jspecify.annotations.NullMarked;
