/** PLACEHOLDER */
@NullMarked
package tarn.databases.connection;

import org.jspecify.annotations.NullMarked;
