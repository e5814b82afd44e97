/** Primary keys: finding the rows that a later write of the same key replaces. */
@NullMarked
package tarn.databases.key;

import org.jspecify.annotations.NullMarked;
