/** A member's part in a statement that changes a table: leases, evaluation, and the commit. */
@NullMarked
package tarn.query.engine.change.site;

import org.jspecify.annotations.NullMarked;
