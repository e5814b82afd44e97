/** The changes to a database's rows: commits and drops, with the partition rules and held batches that they use. */
@NullMarked
package tarn.databases.write;

import org.jspecify.annotations.NullMarked;
