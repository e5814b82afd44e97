/** Makes rows that no table holds: generated series, and the buckets that fill gaps. */
@NullMarked
package tarn.query.engine.series;

import org.jspecify.annotations.NullMarked;
