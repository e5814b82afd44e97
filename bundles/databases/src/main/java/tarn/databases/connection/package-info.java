/** Database connections, and the state kept outside each database: its options, locks, commit log and drop log. */
@NullMarked
package tarn.databases.connection;

import org.jspecify.annotations.NullMarked;
