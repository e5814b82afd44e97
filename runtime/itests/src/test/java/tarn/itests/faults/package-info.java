/** The fault run: a network under load, the promises that it must keep, and the rounds of faults that try them. */
@NullMarked
package tarn.itests.faults;

import org.jspecify.annotations.NullMarked;
