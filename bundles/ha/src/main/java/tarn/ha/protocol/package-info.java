/** The messages that replicas exchange, their encoding, and the client that sends them. */
@NullMarked
package tarn.ha.protocol;

import org.jspecify.annotations.NullMarked;
