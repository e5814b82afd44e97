/** Who may connect, and what each right allows. */
@NullMarked
package tarn.itests.access;

import org.jspecify.annotations.NullMarked;
