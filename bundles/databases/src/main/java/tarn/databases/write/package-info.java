/** PLACEHOLDER */
@NullMarked
package tarn.databases.write;

import org.jspecify.annotations.NullMarked;
