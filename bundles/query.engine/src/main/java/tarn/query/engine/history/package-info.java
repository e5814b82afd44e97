/** PLACEHOLDER */
@NullMarked
package tarn.query.engine.history;

import org.jspecify.annotations.NullMarked;
