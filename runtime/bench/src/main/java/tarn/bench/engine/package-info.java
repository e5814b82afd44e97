/** The engines and servers under measurement, all on loopback. */
@NullMarked
package tarn.bench.engine;

import org.jspecify.annotations.NullMarked;
