/** The SQLite file: its schema, the checksummed statements on its tables, and its replacement by a rebuilt file. */
@NullMarked
package tarn.store.columnar.file;

import org.jspecify.annotations.NullMarked;
