/** Harms a node under test: its links, disk, clock or home. */
@NullMarked
package tarn.itests.harness.fault;

import org.jspecify.annotations.NullMarked;
