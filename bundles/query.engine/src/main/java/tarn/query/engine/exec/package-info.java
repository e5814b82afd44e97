/** PLACEHOLDER */
@NullMarked
package tarn.query.engine.exec;

import org.jspecify.annotations.NullMarked;
