/** What replication knows: this node's rows and settings, and each other member's high-water marks and reachability. */
@NullMarked
package tarn.ha.state;

import org.jspecify.annotations.NullMarked;
