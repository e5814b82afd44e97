/** Changes to stored rows: their log, their conflicts, and the writes that apply them. */
@NullMarked
package tarn.databases.change;

import org.jspecify.annotations.NullMarked;
