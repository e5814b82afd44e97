/** Which chunks make up a table, and how writes, deletes and compaction change that. */
@NullMarked
package tarn.store.columnar.table;

import org.jspecify.annotations.NullMarked;
