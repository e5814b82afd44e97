/** The row store, which keeps ordinary tables in PostgreSQL or SQLite: its service, catalog, locking and scans. */
@NullMarked
package tarn.store.rows;

import org.jspecify.annotations.NullMarked;
