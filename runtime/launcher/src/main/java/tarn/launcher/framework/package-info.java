/** PLACEHOLDER */
@NullMarked
package tarn.launcher.framework;

import org.jspecify.annotations.NullMarked;
