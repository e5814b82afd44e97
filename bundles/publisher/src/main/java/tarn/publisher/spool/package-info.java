/** The durable queue of batches that wait for an operator, kept in SQLite and in files. */
@NullMarked
package tarn.publisher.spool;

import org.jspecify.annotations.NullMarked;
