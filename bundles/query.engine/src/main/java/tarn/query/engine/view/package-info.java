/** Materialized views: their statements, and what keeps them exact as rows are changed and removed. */
@NullMarked
package tarn.query.engine.view;

import org.jspecify.annotations.NullMarked;
