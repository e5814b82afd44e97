/** {@code tarn exec}, {@code tarn shell} and {@code tarn load}, which find a running node and talk to it. */
@NullMarked
package tarn.launcher.client;

import org.jspecify.annotations.NullMarked;
