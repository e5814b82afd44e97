/** Ordinary tables in PostgreSQL or SQLite. */
@NullMarked
package tarn.store.rows;

import org.jspecify.annotations.NullMarked;
