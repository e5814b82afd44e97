/** PLACEHOLDER */
@NullMarked
package tarn.launcher.demo;

import org.jspecify.annotations.NullMarked;
