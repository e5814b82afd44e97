/** Joins whose right side reads the columns of their left side. */
@NullMarked
package tarn.query.engine.join.lateral;

import org.jspecify.annotations.NullMarked;
