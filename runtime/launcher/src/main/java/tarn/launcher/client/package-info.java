/** {@code tarn exec} and {@code tarn shell}, which find a running node and send it commands. */
@NullMarked
package tarn.launcher.client;

import org.jspecify.annotations.NullMarked;
