/**
 * The publisher's component, commands and reports. The publisher spools incoming rows and forwards them to operators.
 */
@NullMarked
package tarn.publisher;

import org.jspecify.annotations.NullMarked;
