/** The loader: schemas, receipts, the archive and partitions. */
@NullMarked
package tarn.operator;

import org.jspecify.annotations.NullMarked;
