/** PLACEHOLDER */
@NullMarked
package tarn.store.columnar.encode;

import org.jspecify.annotations.NullMarked;
