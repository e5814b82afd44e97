/** The scheduler, which saves commands as tasks and runs them periodically. */
@NullMarked
package tarn.node.schedule;

import org.jspecify.annotations.NullMarked;
