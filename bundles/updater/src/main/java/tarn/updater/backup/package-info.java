/** Online backup of a node's home. */
@NullMarked
package tarn.updater.backup;

import org.jspecify.annotations.NullMarked;
