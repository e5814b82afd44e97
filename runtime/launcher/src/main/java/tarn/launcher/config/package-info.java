/** PLACEHOLDER */
@NullMarked
package tarn.launcher.config;

import org.jspecify.annotations.NullMarked;
