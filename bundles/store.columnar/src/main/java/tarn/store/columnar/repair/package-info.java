/** Finds damage in a database, rebuilds its file, and restores lost rows from other copies. */
@NullMarked
package tarn.store.columnar.repair;

import org.jspecify.annotations.NullMarked;
