/** The node's own commands: help, status, setup and {@code exit node}. The subpackages hold its services. */
@NullMarked
package tarn.node;

import org.jspecify.annotations.NullMarked;
