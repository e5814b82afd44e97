/** The PostgreSQL dialect. */
@NullMarked
package tarn.store.rows.postgres;

import org.jspecify.annotations.NullMarked;
