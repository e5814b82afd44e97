/** Checked install, update and rollback of bundles. */
@NullMarked
package tarn.updater;

import org.jspecify.annotations.NullMarked;
