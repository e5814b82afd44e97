/**
 * Turns request bodies, messages and watched files into typed batches, and sends those to the operator or the
 * publisher. The subpackages hold the stages.
 */
@NullMarked
package tarn.intake;

import org.jspecify.annotations.NullMarked;
