/** The kinds of fault, one class for each. */
@NullMarked
package tarn.itests.faults.kinds;

import org.jspecify.annotations.NullMarked;
