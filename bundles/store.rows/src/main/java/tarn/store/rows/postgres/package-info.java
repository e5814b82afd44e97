/** The row store on PostgreSQL: connections, binary COPY, partitions and changes of column type. */
@NullMarked
package tarn.store.rows.postgres;

import org.jspecify.annotations.NullMarked;
