/** Installs, updates, rolls back and uninstalls bundles on a running node, and rolls a change out to peers. */
@NullMarked
package tarn.updater;

import org.jspecify.annotations.NullMarked;
