/** Backups, clones, and homes that earlier releases wrote. */
@NullMarked
package tarn.itests.home;

import org.jspecify.annotations.NullMarked;
