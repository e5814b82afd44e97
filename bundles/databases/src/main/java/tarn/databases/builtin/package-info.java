/** PLACEHOLDER */
@NullMarked
package tarn.databases.builtin;

import org.jspecify.annotations.NullMarked;
