/** The sinks that receive a result, and the printers that write its column vectors as JSON or as a text table. */
@NullMarked
package tarn.query.engine.output;

import org.jspecify.annotations.NullMarked;
