/** PLACEHOLDER */
@NullMarked
package tarn.query.engine.output;

import org.jspecify.annotations.NullMarked;
