/** PLACEHOLDER */
@NullMarked
package tarn.store.columnar.repair;

import org.jspecify.annotations.NullMarked;
