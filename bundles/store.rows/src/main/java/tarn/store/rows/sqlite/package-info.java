/** The SQLite dialect. */
@NullMarked
package tarn.store.rows.sqlite;

import org.jspecify.annotations.NullMarked;
