/** Background work on receipts: checksums for old ones, packing, and sweeping those whose rows are gone. */
@NullMarked
package tarn.databases.receipt;

import org.jspecify.annotations.NullMarked;
