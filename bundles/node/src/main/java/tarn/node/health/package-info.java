/** Whether the node has finished starting, and the health checks that run after that. */
@NullMarked
package tarn.node.health;

import org.jspecify.annotations.NullMarked;
