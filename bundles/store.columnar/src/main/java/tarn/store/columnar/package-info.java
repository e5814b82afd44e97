/** The default store, which keeps column chunks in SQLite. This package holds only its service component. */
@NullMarked
package tarn.store.columnar;

import org.jspecify.annotations.NullMarked;
