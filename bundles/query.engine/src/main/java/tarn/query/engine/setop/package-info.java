/** UNION, INTERSECT and EXCEPT. */
@NullMarked
package tarn.query.engine.setop;

import org.jspecify.annotations.NullMarked;
