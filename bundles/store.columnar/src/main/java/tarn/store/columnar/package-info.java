/** The default store: column chunks in SQLite. */
@NullMarked
package tarn.store.columnar;

import org.jspecify.annotations.NullMarked;
