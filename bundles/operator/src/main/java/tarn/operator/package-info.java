/** The operator's component, commands and reports. The operator stores incoming batches durably. */
@NullMarked
package tarn.operator;

import org.jspecify.annotations.NullMarked;
