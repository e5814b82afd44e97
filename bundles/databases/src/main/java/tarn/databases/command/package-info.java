/** PLACEHOLDER */
@NullMarked
package tarn.databases.command;

import org.jspecify.annotations.NullMarked;
