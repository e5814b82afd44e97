/** The commands that connect, list, partition and drop databases and tables, and that show receipts. */
@NullMarked
package tarn.databases.command;

import org.jspecify.annotations.NullMarked;
