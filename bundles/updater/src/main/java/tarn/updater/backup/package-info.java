/** PLACEHOLDER */
@NullMarked
package tarn.updater.backup;

import org.jspecify.annotations.NullMarked;
