/** Runs the manual's examples, as its pages give them. */
@NullMarked
package tarn.itests.manual;

import org.jspecify.annotations.NullMarked;
