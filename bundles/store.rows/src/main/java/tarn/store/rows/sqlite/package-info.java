/** The row store on SQLite: inserts, result reading and table rebuilds. */
@NullMarked
package tarn.store.rows.sqlite;

import org.jspecify.annotations.NullMarked;
