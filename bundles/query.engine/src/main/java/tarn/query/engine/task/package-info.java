/** PLACEHOLDER */
@NullMarked
package tarn.query.engine.task;

import org.jspecify.annotations.NullMarked;
