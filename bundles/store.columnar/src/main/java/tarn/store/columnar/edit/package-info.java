/** Applies deletes and updates to blocks of rows. */
@NullMarked
package tarn.store.columnar.edit;

import org.jspecify.annotations.NullMarked;
