/** What every operator is and may use, and the operators of scans, filters, projections, groups, sorts and limits. */
@NullMarked
package tarn.query.engine.operator;

import org.jspecify.annotations.NullMarked;
