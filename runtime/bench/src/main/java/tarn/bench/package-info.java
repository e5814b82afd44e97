/** Starts the suites and prints their figures. */
@NullMarked
package tarn.bench;

import org.jspecify.annotations.NullMarked;
