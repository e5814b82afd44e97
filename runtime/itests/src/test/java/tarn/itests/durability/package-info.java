/** Acknowledged rows survive kills, full disks and damaged files. */
@NullMarked
package tarn.itests.durability;

import org.jspecify.annotations.NullMarked;
