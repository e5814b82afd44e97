/** The SQLite file: its connections, its tables and the statements on them. */
@NullMarked
package tarn.store.columnar.file;

import org.jspecify.annotations.NullMarked;
