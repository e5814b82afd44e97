/** What is measured. */
@NullMarked
package tarn.bench.suite;

import org.jspecify.annotations.NullMarked;
