/** PLACEHOLDER */
@NullMarked
package tarn.operator.archive;

import org.jspecify.annotations.NullMarked;
