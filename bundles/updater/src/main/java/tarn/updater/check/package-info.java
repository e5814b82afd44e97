/** Inspects and verifies a bundle and its jar, so that a broken update is refused or rolled back. */
@NullMarked
package tarn.updater.check;

import org.jspecify.annotations.NullMarked;
