/** SQL on whole nodes, with plain SQLite as the judge of random statements. */
@NullMarked
package tarn.itests.sql;

import org.jspecify.annotations.NullMarked;
