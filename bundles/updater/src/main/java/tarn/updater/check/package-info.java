/** PLACEHOLDER */
@NullMarked
package tarn.updater.check;

import org.jspecify.annotations.NullMarked;
