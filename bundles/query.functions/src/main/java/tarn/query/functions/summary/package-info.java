/** The aggregates that stores can answer from their summaries. */
@NullMarked
package tarn.query.functions.summary;

import org.jspecify.annotations.NullMarked;
