/** The logs that users read with commands: the audit log and the error log. */
@NullMarked
package tarn.node.log;

import org.jspecify.annotations.NullMarked;
