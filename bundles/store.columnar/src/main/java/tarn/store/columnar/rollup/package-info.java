/** PLACEHOLDER */
@NullMarked
package tarn.store.columnar.rollup;

import org.jspecify.annotations.NullMarked;
