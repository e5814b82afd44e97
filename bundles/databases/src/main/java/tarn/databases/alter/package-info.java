/** Keeps stored tables, and the rows that arrive for them, up to date with ALTER TABLE. */
@NullMarked
package tarn.databases.alter;

import org.jspecify.annotations.NullMarked;
