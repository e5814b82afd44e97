/** PLACEHOLDER */
@NullMarked
package tarn.store.columnar.metadata;

import org.jspecify.annotations.NullMarked;
