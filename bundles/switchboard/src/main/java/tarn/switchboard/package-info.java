/** Proxies between bundles, which drain and hold calls so that a bundle can be replaced while the node runs. */
@NullMarked
package tarn.switchboard;

import org.jspecify.annotations.NullMarked;
