/** What the PostgreSQL and SQLite engines share: their interfaces, identifiers, and translation of fragments to SQL. */
@NullMarked
package tarn.store.rows.sql;

import org.jspecify.annotations.NullMarked;
