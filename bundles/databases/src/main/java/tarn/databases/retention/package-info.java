/** Removes rows for their age: the retention setting, and the guards that must run first. */
@NullMarked
package tarn.databases.retention;

import org.jspecify.annotations.NullMarked;
