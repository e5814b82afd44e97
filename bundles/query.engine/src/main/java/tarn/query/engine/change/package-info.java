/** Statements that change rows or tables, on the node that takes them. */
@NullMarked
package tarn.query.engine.change;

import org.jspecify.annotations.NullMarked;
