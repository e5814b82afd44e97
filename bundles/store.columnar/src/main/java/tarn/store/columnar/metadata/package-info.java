/** What describes a chunk: its statistics, directory, grouping sets and column summaries. */
@NullMarked
package tarn.store.columnar.metadata;

import org.jspecify.annotations.NullMarked;
