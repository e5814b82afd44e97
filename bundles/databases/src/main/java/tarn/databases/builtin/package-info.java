/**
 * The read-only databases {@code almgm} and {@code blockchain}, whose rows are generated from receipts and policies.
 */
@NullMarked
package tarn.databases.builtin;

import org.jspecify.annotations.NullMarked;
