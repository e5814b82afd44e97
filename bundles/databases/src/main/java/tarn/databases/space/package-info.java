/** Keeps the databases within their disk: the storage limit, and what is let in when the disk is full. */
@NullMarked
package tarn.databases.space;

import org.jspecify.annotations.NullMarked;
