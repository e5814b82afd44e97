/** What the two dialects share: names, stored text, and the SQL for a fragment. */
@NullMarked
package tarn.store.rows.sql;

import org.jspecify.annotations.NullMarked;
