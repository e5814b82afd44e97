/** The rows of one side of a join of any kind: streamed, held in memory or split into files. */
@NullMarked
package tarn.query.engine.join.side;

import org.jspecify.annotations.NullMarked;
