/** Open databases and their tables: which chunks a table has, and how writes, deletes and compaction change them. */
@NullMarked
package tarn.store.columnar.table;

import org.jspecify.annotations.NullMarked;
